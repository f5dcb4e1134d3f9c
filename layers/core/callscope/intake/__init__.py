"""From files to stored results: naming calls, joining facts, and accounting for every file."""
