"""Hides customers' secrets: a model for what only context reveals, rules for what must never slip."""
