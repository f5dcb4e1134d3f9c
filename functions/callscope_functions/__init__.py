"""The Lambda functions: each parses its event and calls the library."""
