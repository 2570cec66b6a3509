"""The cubes of the positional representation as a tree."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np

from ladlang.plugin import Context
from ladlang.values import Dataset
from ladlang_plugins.regularities.given import read_directions
from ladlang_plugins.regularities.morton import cells, trace
from ladlang_plugins.regularities.space import Space
from ladlang_plugins.regularities.training import training_rows


def cube_tree(context: Context, data: Dataset, bits: int, directions: Sequence[Any] | None) -> "nx.DiGraph[int]":
    data.classes("cubes")
    space = Space(context, training_rows(context, data), read_directions(directions or (), data))
    axes, names = space.transform(space.oblique), space.axis_names()
    curve = trace(context, space, axes, bits)
    tree: nx.DiGraph[int] = nx.DiGraph(axes=[names[axis] for axis in axes])
    parents = np.zeros(len(space), np.int64)
    for depth in range(min(bits, curve.depths.max()) + 1):
        starts = np.flatnonzero(curve.shared < depth)
        sizes, is_shown = np.diff(starts, append=len(space)), curve.depths[starts] >= depth
        nodes = len(tree) + np.cumsum(is_shown) - 1
        for node, start, size in np.column_stack([nodes, starts, sizes])[is_shown].tolist():
            context.check()
            row = curve.rows[start]
            halves = cells(space.codes[axes, row], space.tops[axes], depth) & 1
            kind = space.class_names[space.classes[row]] if curve.depths[start] == depth else None
            digit = "".join(map(str, halves.tolist())) if depth else ""
            tree.add_node(node, depth=depth, digit=digit, rows=size, **{"class": kind})
            if depth:
                tree.add_edge(int(parents[start]), node)
        parents = np.repeat(nodes, sizes)
    return tree
