"""Brute force, against which the real algorithms are tested."""

from itertools import product

from ladlang import PatternSet


def span(patterns):
    return {"".join(bits) for text in patterns for bits in product(*("01" if c == "-" else c for c in text))}


def random_patterns(rng, width, count, gap_share):
    weights = [1 - gap_share, 1 - gap_share, 2 * gap_share]
    texts = ["".join(rng.choices("01-", weights, k=width)) for _ in range(count)]
    return PatternSet.of(texts) if texts else PatternSet.empty(width)


def spread(patterns, width):
    """The same patterns with their positions far apart, and zeros between."""
    step = width // patterns.width
    texts = ["".join(symbol.ljust(step, "0") for symbol in text) for text in patterns]
    return PatternSet.of(texts) if texts else PatternSet.empty(step * patterns.width)
