"""The ways to find a witness. Each `find` answers a `Question` about plain sets."""
