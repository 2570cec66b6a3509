"""Decision diagrams of pattern sets. On structured sets they are tiny, and on random ones huge."""
