"""Lists the patterns of a decomposition."""

import numpy as np

from ladlang.control import Context
from ladlang.toolkit.bitsets import add
from ladlang.values import PatternSet
from ladlang.values.arrays import Words, words_for
from ladlang_plugins.compare.decomposition import Part


def uncovered_patterns(context: Context, root: Part, width: int) -> PatternSet:
    cubes = np.zeros((root.patterns, 2, words_for(width)), np.uint64)
    # A part's patterns are written into a view whose last row axis is its own; NumPy repeats them over the rest.
    waiting: list[tuple[Part, Words]] = [(root, cubes)]
    while waiting:
        context.check()
        part, rows = waiting.pop()
        start = 0
        for literals, factors in part.branches:
            sizes = [each.patterns for each in factors]
            stop = start + int(np.prod(sizes))
            block, start = rows[..., start:stop, :, :], stop
            fixed = np.zeros(cubes.shape[1:], np.uint64)
            for literal in literals:
                add(fixed[int(literal >= 0)], max(literal, ~literal))
            block |= fixed
            for at, factor in enumerate(factors):
                split = block.reshape(*block.shape[:-3], int(np.prod(sizes[:at])), sizes[at], -1, *fixed.shape)
                view = np.swapaxes(split, -3, -4)
                waiting.append(
                    (factor, view.squeeze(tuple(axis for axis, size in enumerate(view.shape[:-3]) if size == 1)))
                )
    return PatternSet.from_words(width, cubes[:, 0], cubes[:, 1])
