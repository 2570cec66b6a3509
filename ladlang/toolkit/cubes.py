"""Patterns as the kernels see them: a cube is a set of literals, and the outputs that it feeds.

A word holds 32 positions: those fixed to 0 in its low half, and those fixed to 1 in its high half. So
`literal ^ 32` is the opposite literal, OR intersects two cubes, and AND gives the least cube around both.
"""

from typing import Any, NamedTuple

import numpy as np

from ladlang.control import helper
from ladlang.control.words import ZERO
from ladlang.values import PatternSet
from ladlang.values.arrays import Flags, Words, first_of_each, pack, words_for

HALF = np.uint64(32)


class TooMany(Exception):
    """A list of patterns, or the work of finding it, passed a limit."""


class Cubes(NamedTuple):
    literals: Words
    feeds: Flags

    @property
    def size(self) -> int:
        return len(self.literals)

    def take(self, rows: Any) -> "Cubes":
        return Cubes(self.literals[rows].copy(), self.feeds[rows].copy())

    def joined(self, *others: "Cubes") -> "Cubes":
        return Cubes(*(np.concatenate(parts) for parts in zip(self, *others, strict=True)))

    def sorted(self) -> "Cubes":
        """Similar cubes side by side, which makes an index quick."""
        return self.take(np.argsort(self.literals[:, 0], kind="stable"))

    def distinct(self) -> "Cubes":
        return self.take(first_of_each(np.hstack([self.literals, pack(self.feeds)])))


def blank_cubes(count: int, width: int, outputs: int) -> Cubes:
    """Cubes with no literals that feed nothing."""
    words = max(1, -(-width // 32))
    return Cubes(np.zeros((count, words), np.uint64), np.zeros((count, outputs), np.bool_))


def whole_space(width: int, outputs: int) -> Cubes:
    return as_cubes(PatternSet.everything(width, outputs))


def as_cubes(patterns: PatternSet) -> Cubes:
    cubes = blank_cubes(len(patterns), patterns.width, patterns.outputs)
    halves, words = cubes.literals.view(np.uint32), cubes.literals.shape[1]
    halves[:, 0::2] = patterns.zeros.view(np.uint32)[:, :words]
    halves[:, 1::2] = patterns.ones.view(np.uint32)[:, :words]
    cubes.feeds[:] = patterns.feeds
    return cubes


def as_patterns(cubes: Cubes, like: PatternSet) -> PatternSet:
    """The cubes with the width and the names of `like`."""
    halves, words = cubes.literals.view(np.uint32), cubes.literals.shape[1]
    zeros, ones = np.zeros((2, cubes.size, words_for(like.width)), np.uint64)
    zeros.view(np.uint32)[:, :words] = halves[:, 0::2]
    ones.view(np.uint32)[:, :words] = halves[:, 1::2]
    return PatternSet.from_words(like.width, zeros, ones, cubes.feeds).named_like(like)


@helper
def opposites(literals: Any) -> Any:
    """The opposite of each literal in a word, or in an array of words."""
    return (literals << HALF) | (literals >> HALF)


@helper
def meets(cube: Words, other: Words) -> bool:
    for word in range(len(cube)):
        if cube[word] & opposites(other[word]) != ZERO:
            return False
    return True


@helper
def contains(cube: Words, other: Words) -> bool:
    for word in range(len(cube)):
        if cube[word] & ~other[word] != ZERO:
            return False
    return True
