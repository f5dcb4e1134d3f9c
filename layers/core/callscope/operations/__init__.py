"""Looking after a store or a stack: backfill, erasure, retention, dead letters and the doctor."""
