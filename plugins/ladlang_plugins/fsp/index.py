"""What kernels see of a table, and of patterns.

A group is a class that is mined alone, or else the whole table. An item is a value of a column in a group.
A set of rows has a bit for each row of one group. A pattern is a row of words: the first holds a table row
that it describes and its frequency, and the rest hold its set of columns.
"""

from typing import NamedTuple

import numpy as np

from ladlang.control import helper
from ladlang.control.words import ZERO, lowest_bit, popcount
from ladlang.toolkit.bitsets import has, remove
from ladlang.values.arrays import Flags, Indices, Ints, Words, unpack, words_for

SIMILAR, EQUAL = 0, 1
HALF = np.uint64(32)
LOW_HALF = np.uint64(2**32 - 1)


class Index(NamedTuple):
    cells: Indices
    """The item in each row and column, or -1."""
    spans: Indices
    """For an item's similar and equal rows: two `sets` to subtract, and two stretches of `order` to remove."""
    sets: Words
    order: Indices
    reach: Indices
    """For each item: the range of items that may be similar to it, and the bit of a row that has it."""
    group: Indices
    members: Indices
    """The rows, group after group. Those of a group begin at its entry in `starts`."""
    starts: Ints
    least: Ints
    everyone: Words
    frequent: Words
    """For each group and column, the rows whose value there is frequent."""


def blank_patterns(count: int, columns: int) -> Words:
    return np.zeros((count, 1 + words_for(columns)), np.uint64)


def sources(patterns: Words) -> Ints:
    return (patterns[:, 0] >> HALF).astype(np.int64)


def frequencies(patterns: Words) -> Ints:
    return (patterns[:, 0] & LOW_HALF).astype(np.int64)


def sizes(patterns: Words) -> Ints:
    counts: Ints = np.bitwise_count(patterns[:, 1:]).sum(axis=1, dtype=np.int64)
    return counts


def columns_in(patterns: Words, columns: int) -> Flags:
    return unpack(patterns[:, 1:], columns)


def by_dominance(patterns: Words) -> Words:
    """The longest first, and then the most frequent."""
    return patterns[np.argsort(-(sizes(patterns) << 32 | frequencies(patterns)), kind="stable")]


@helper
def head(row: int, frequency: int) -> np.uint64:
    return np.uint64(row) << HALF | np.uint64(frequency)


@helper
def source_of(pattern: Words) -> np.int64:
    return np.int64(pattern[0] >> HALF)


@helper
def frequency_of(pattern: Words) -> np.int64:
    return np.int64(pattern[0] & LOW_HALF)


@helper
def first_row(index: Index, group: int, rows: Words) -> int:
    """The first table row in a set, or -1."""
    for word in range(len(rows)):
        if rows[word] != ZERO:
            return int(index.members[index.starts[group] + word * 64 + lowest_bit(rows[word])])
    return -1


@helper
def narrow(index: Index, item: int, kind: int, rows: Words, kept: Words) -> int:
    """Keep those of the rows that are `SIMILAR` or `EQUAL` to an item, and count them."""
    span = index.spans[item, kind]
    upper, lower = index.sets[span[0]], index.sets[span[1]]
    count = 0
    for word in range(len(kept)):
        both = rows[word] & (upper[word] ^ lower[word])
        kept[word] = both
        count += popcount(both)
    for side in range(2, 6, 2):
        for at in range(span[side], span[side + 1]):
            count -= has(kept, index.order[at])
            remove(kept, index.order[at])
    return count


@helper
def are_similar(index: Index, item: int, other: int) -> bool:
    return bool(index.reach[item, 0] <= other < index.reach[item, 1]) and has(
        index.sets[index.spans[item, SIMILAR, 0]], index.reach[other, 2]
    )
