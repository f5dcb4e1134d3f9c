"""The store on a laptop, in SQLite."""
