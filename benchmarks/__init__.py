"""Times ladlang beside its peers: `python -m benchmarks [SUITE ...]`."""
