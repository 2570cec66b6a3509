"""The patterns inside a set: all of them, or the maximal ones (the primes)."""

import numpy as np

from ladlang.control import Context
from ladlang.control.words import ONE
from ladlang.values.arrays import Flags, Words
from ladlang_plugins.cover.consensus import primes_by_consensus
from ladlang_plugins.cover.cubes import Cubes
from ladlang_plugins.cover.listing import TooLarge, inside_by_diagram
from ladlang_plugins.cover.nodes import MOST_PATHS
from ladlang_plugins.cover.problem import Problem

MOST_NODES = 1 << 23
FEW_STRINGS = 256
EVEN_ZEROS = np.uint64(0x5555_5555)


def patterns_inside(
    context: Context,
    problem: Problem,
    maximal: bool = True,
    most: int = MOST_PATHS - 1,
    nodes: int = MOST_NODES,
    by_consensus_too: bool = True,
) -> Cubes:
    """Each pattern, with all the outputs that it may feed. Raises `TooMany` past a limit or the memory."""
    limits = problem.limits
    lone = limits.take(slice(0))
    if problem.off is None:
        # A long list may have patterns and nodes in proportion.
        most, nodes = max(most, 16 * limits.size), max(nodes, 4 * limits.size * problem.width)
        if limits.size > FEW_STRINGS and not problem.has_gaps and not problem.free.gaps.any():
            # A lone string is a prime, and would cost the diagram a node for each position.
            is_lone = _surely_lone(limits.literals)
            limits, lone = limits.take(~is_lone), limits.take(is_lone & limits.feeds.any(axis=1)).sorted()
    try:
        found = inside_by_diagram(context, problem, limits, maximal, most, nodes)
    except TooLarge:
        if not (by_consensus_too and maximal and problem.off is None):
            raise
        found = primes_by_consensus(context, limits, problem.width)
    return found.joined(lone) if lone.size else found


def _surely_lone(strings: Words) -> Flags:
    """Strings with no neighbour. Neighbours agree on all even positions or on all odd ones."""
    factors = np.random.default_rng(0).integers(1 << 63, size=strings.shape[1], dtype=np.uint64) | ONE
    is_lone = np.ones(len(strings), np.bool_)
    for half in (EVEN_ZEROS, EVEN_ZEROS << ONE):
        _, groups, sizes = np.unique((strings & half) @ factors, return_inverse=True, return_counts=True)
        is_lone &= sizes[groups] == 1
    return is_lone
