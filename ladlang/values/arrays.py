"""Array types, and rows of bits packed into words. Bit i of a row is bit i % 64 of word i // 64."""

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]
Flags = NDArray[np.bool_]
Ints = NDArray[np.int64]
Indices = NDArray[np.int32]
Floats = NDArray[np.float64]


def words_for(bits: int) -> int:
    return max(1, -(-bits // 64))


def pack(flags: Flags) -> Words:
    """Pack a matrix of flags, each row into words."""
    rows, bits = flags.shape
    packed = np.zeros((rows, words_for(bits) * 8), np.uint8)
    packed[:, : -(-bits // 8)] = np.packbits(flags, axis=1, bitorder="little")
    return packed.view(np.uint64)


def unpack(words: Words, bits: int) -> Flags:
    octets = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(octets, axis=1, count=bits, bitorder="little").view(np.bool_)


def first_of_each(rows: Words) -> Ints:
    """The indices, in order, of the rows that repeat no earlier one."""
    varying = rows[:, (rows != rows[:1]).any(axis=0)]
    if not varying.size:
        return np.arange(min(1, len(rows)))
    order = np.lexsort(varying.T)
    ranked = varying[order]
    is_first = np.ones(len(rows), np.bool_)
    is_first[order[1:]] = (ranked[1:] != ranked[:-1]).any(axis=1)
    return np.flatnonzero(is_first)
