"""Teaches the meaning head which words of a request tell why it was made."""
