"""What is worked out from a redacted call."""
