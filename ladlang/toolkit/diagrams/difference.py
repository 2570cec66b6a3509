"""Containment by diagrams."""

from ladlang.control import Context
from ladlang.toolkit.cubes import as_cubes
from ladlang.toolkit.diagrams.driver import build_diagram
from ladlang.toolkit.diagrams.nodes import EMPTY, LEAF, parts
from ladlang.toolkit.diagrams.tasks import BUILD, INVERT
from ladlang.values import PatternSet


def outside_by_diagram(context: Context, inner: PatternSet, outer: PatternSet, nodes: int) -> str | None:
    """A string of one plain set that another lacks. Raises `TooLarge` past so many nodes."""
    cubes = as_cubes(outer.joined(inner))
    tasks = [(INVERT, 0, 0, 0), (BUILD, len(outer), cubes.size, 0), (BUILD, 0, len(outer), 0)]
    diagram = build_diagram(context, cubes, inner.width, tasks, nodes)
    if diagram.root == EMPTY:
        return None
    symbols = ["0"] * inner.width
    level, low, high = parts(diagram.nodes, diagram.root)
    while level < LEAF:
        word, index = divmod(int(diagram.order[level >> 1]), 64)
        symbols[32 * word + index] = "01"[low == EMPTY]
        level, low, high = parts(diagram.nodes, high if low == EMPTY else low)
    return "".join(symbols)
