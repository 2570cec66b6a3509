"""The store of decision diagram nodes. Equal diagrams are the same node.

A *function* maps each string to a set of outputs. Its node for the k-th position has level 2k, and the
branches `low` and `high` for 0 and 1. A *family* is a set of patterns, one for each path: `high` takes the
node's literal (level 2k for 0, 2k + 1 for 1) and `low` goes without. Both end in leaves, which are sets
of outputs: a chain along `high`, with the bits of `LEAF_BITS` outputs in each `low`.
"""

from typing import NamedTuple

import numpy as np

from ladlang.control import helper
from ladlang.values.arrays import Indices, Ints

LEVEL, LOW, HIGH, PATHS, PATTERNS = range(5)
"""A node's columns. `PATHS` counts a family, and `PATTERNS` remembers the family found for a function."""

EMPTY = 0
LEAF = 1 << 28
BOTTOM = 1 << 30
LEAF_BITS = 30
MOST_PATHS = 1 << 30
USED, HASHED = range(2)


class Store(NamedTuple):
    nodes: Indices
    slots: Indices
    cache: Indices
    counts: Ints


def new_store(capacity: int, old: Store | None = None) -> Store:
    """Room for a power of two of nodes. Those of `old` move in, and wait to be hashed again."""
    nodes = np.empty((capacity, 5), np.int32)
    used = old.counts[USED] if old else 1
    nodes[:used] = old.nodes[:used] if old else (BOTTOM, EMPTY, EMPTY, 0, EMPTY)
    cache = np.zeros((min(capacity, 1 << 22), 4), np.int32)
    return Store(nodes, np.zeros(2 * capacity, np.int32), cache, np.array([used, 1]))


@helper
def mixed(first: int, second: int, third: int) -> int:
    return (first * 0x2545F491 + second * 0x5BD1E995 + third * 0x61C88647) >> 9


@helper
def parts(nodes: Indices, node: int) -> tuple[int, int, int]:
    # Adding zero widens to int64, which spares the callers a second compiled signature.
    return int(nodes[node, LEVEL]) + 0, int(nodes[node, LOW]) + 0, int(nodes[node, HIGH]) + 0


@helper(inline=False)
def node_for(store: Store, level: int, low: int, high: int) -> int:
    """The one node with these parts. While the store rehashes, that is the next node in line."""
    nodes, slots, _, counts = store
    slot = mixed(level, low, high) & (len(slots) - 1)
    while slots[slot] != EMPTY:
        node = int(slots[slot]) + 0
        if nodes[node, LOW] == low and nodes[node, HIGH] == high and nodes[node, LEVEL] == level:
            return node
        slot = (slot + 1) & (len(slots) - 1)
    node = int(counts[HASHED])
    slots[slot] = node
    counts[HASHED] += 1
    if node == counts[USED]:
        counts[USED] += 1
        nodes[node, LEVEL], nodes[node, LOW], nodes[node, HIGH], nodes[node, PATTERNS] = level, low, high, -1
        paths = 1 if level >= LEAF else int(nodes[low, PATHS]) + int(nodes[high, PATHS])
        nodes[node, PATHS] = paths if paths < MOST_PATHS else MOST_PATHS
    return node


@helper
def function_node(store: Store, level: int, low: int, high: int) -> int:
    is_needless = low == 0 if level >= LEAF else low == high
    return high if is_needless else node_for(store, level, low, high)


@helper
def family_node(store: Store, level: int, low: int, high: int) -> int:
    return low if high == EMPTY else node_for(store, level, low, high)
