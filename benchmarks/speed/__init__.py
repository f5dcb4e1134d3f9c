"""Callscope beside what it is measured against: `python -m benchmarks.speed CORPORA [TABLE ...]`."""
