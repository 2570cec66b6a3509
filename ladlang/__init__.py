"""A query language for the logical analysis of data."""
