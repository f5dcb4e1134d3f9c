"""Files to calls. Formats are recognised by content, never by name alone."""
