"""From a raw transcript to redacted turns with roles."""
