"""Helpers for kernels that keep a set as a row of words."""

import numpy as np

from ladlang.control import helper
from ladlang.control.words import ONE, ZERO, popcount
from ladlang.values.arrays import Words


@helper
def bit(index: int) -> np.uint64:
    """The mask of a member within its word."""
    return ONE << np.uint64(index & 63)


@helper
def has(members: Words, index: int) -> bool:
    return bool(members[index >> 6] & bit(index) != ZERO)


@helper
def add(members: Words, index: int) -> None:
    members[index >> 6] |= bit(index)


@helper
def remove(members: Words, index: int) -> None:
    members[index >> 6] &= ~bit(index)


@helper
def size(members: Words) -> int:
    total = 0
    for word in range(len(members)):
        total += popcount(members[word])
    return total


@helper
def copy(target: Words, source: Words) -> None:
    """Slice assignment, which Numba is slow to compile, as a loop."""
    for word in range(len(source)):
        target[word] = source[word]
