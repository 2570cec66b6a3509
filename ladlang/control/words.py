"""Machine words for kernels. The functions compile to one instruction each."""

import numpy as np

ZERO = np.uint64(0)
ONE = np.uint64(1)
FULL = ~ZERO


def popcount(word: np.uint64) -> int:
    """The number of set bits."""
    return int(word).bit_count()


def lowest_bit(word: np.uint64) -> int:
    """The index of the lowest set bit, or 64 for zero."""
    value = int(word)
    return (value & -value).bit_length() - 1 if value else 64


def highest_bit(word: np.uint64) -> int:
    """The index of the highest set bit, or -1 for zero."""
    return int(word).bit_length() - 1
