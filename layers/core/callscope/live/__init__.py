"""The purpose of a call while it is still going."""
