"""Runs the diagram recursion within limits, and lists what it finds."""

import numpy as np

from ladlang.control import Context, slices
from ladlang.values.arrays import Indices, Ints, unpack
from ladlang_plugins.cover import diagrams
from ladlang_plugins.cover.cubes import Cubes, TooMany, blank_cubes, opposites, whole_space
from ladlang_plugins.cover.diagrams import Source, Stacks
from ladlang_plugins.cover.nodes import LEAF_BITS, PATHS, USED, new_store
from ladlang_plugins.cover.problem import Problem

BYTES_PER_NODE = 60
STEPS_PER_NODE = 16
FIRST_CAPACITY = 1 << 12
ORDERED_WIDTH = 1024
ORDERING_SAMPLE = 4096
ROWS_AT_ONCE = 1 << 14


class TooLarge(TooMany):
    """The diagram passed its limit, though the patterns may be few."""


def inside_by_diagram(
    context: Context, problem: Problem, limits: Cubes, maximal: bool, most: int, nodes: int
) -> Cubes:
    """The patterns inside `limits` or, if the problem lists what is off, outside them."""
    width, outputs, memory = problem.width, problem.outputs, context.machine.memory
    most = min(most, memory // (16 * limits.literals.shape[1] + 2 * outputs + 8))
    most_nodes = min(nodes, memory // BYTES_PER_NODE)

    cubes = limits.joined(whole_space(width, outputs))
    source = Source(cubes.literals, _as_leaves(cubes), np.arange(cubes.size), _literal_order(limits, width))
    tasks = [(diagrams.INSIDE_TOP, 0, 0, 0), (diagrams.BUILD, 0, limits.size, 0)]
    if problem.off is not None:
        tasks[1:1] = [(diagrams.INVERT, 0, 0, 0), (diagrams.BUILD, limits.size, cubes.size, 0)]
    depth = 8 * (width + outputs + 2)
    stacks = Stacks(np.empty((depth, 4), np.int64), np.empty(depth, np.int64), np.array([len(tasks), 0]))
    stacks.tasks[: len(tasks)] = tasks

    store, work = new_store(FIRST_CAPACITY), 0
    for steps in slices(context, 1 << 12):
        while store.counts[USED] + diagrams.reserve_for(source) >= len(store.nodes):
            if len(store.nodes) >= most_nodes:
                raise TooLarge(f"finding them takes more than {len(store.nodes):,} diagram nodes")
            store = new_store(len(store.nodes) * (4 if len(store.nodes) < 1 << 20 else 2), store)
        taken = diagrams.run_tasks(source, store, stacks, maximal, most, min(steps, 1 << 19))
        work += taken
        if taken < 0:
            raise TooMany(f"there are more than {most:,}")
        if work > STEPS_PER_NODE * nodes:
            raise TooLarge("finding them takes too long")
        if not stacks.heights[diagrams.TASKS]:
            break
    root = int(stacks.values[0])
    if store.nodes[root, PATHS] > most:
        raise TooMany(f"there are more than {most:,}")
    return _listed(context, problem, store.nodes, source.order, root)


def _literal_order(cubes: Cubes, width: int) -> Ints:
    """Each position's literal for 0. Positions fixed together come together, which keeps diagrams small."""
    literals = np.arange(width) // 32 * 64 + np.arange(width) % 32
    if width > ORDERED_WIDTH:
        return literals
    sample = cubes.literals[:: 1 + cubes.size // ORDERING_SAMPLE]
    fixed = unpack(sample | opposites(sample), 64 * sample.shape[1])[:, literals]
    if fixed.all():
        return literals
    together = fixed.T.astype(np.float32) @ fixed.astype(np.float32)
    pull = together.diagonal() / (len(sample) + 1)
    order = []
    for _ in range(width):
        order.append(int(pull.argmax()))
        pull += together[order[-1]]
        pull[order[-1]] = -np.inf
    return literals[order]


def _as_leaves(cubes: Cubes) -> Indices:
    leaves = np.zeros((cubes.size, -(-cubes.feeds.shape[1] // LEAF_BITS)), np.int32)
    for link in range(leaves.shape[1]):
        feeds = cubes.feeds[:, link * LEAF_BITS : (link + 1) * LEAF_BITS]
        leaves[:, link] = feeds @ (1 << np.arange(feeds.shape[1], dtype=np.int32))
    return leaves


def _listed(context: Context, problem: Problem, nodes: Indices, order: Ints, root: int) -> Cubes:
    found = blank_cubes(int(nodes[root, PATHS]), problem.width, problem.outputs)
    links, bits = np.divmod(np.arange(problem.outputs), LEAF_BITS)
    at_once = max(1, ROWS_AT_ONCE // found.literals.shape[1])
    for first in range(0, found.size, at_once):
        context.check()
        literals, feeds = found.literals[first : first + at_once], found.feeds[first : first + at_once]
        leaves = np.zeros((len(literals), links[-1] + 1), np.int32)
        diagrams.list_paths(literals, leaves, nodes, order, root, first)
        feeds[:] = leaves[:, links] >> bits & 1
    return found
