"""The training rows as the search sees them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ladlang.plugin import Context
from ladlang.values import Condition, Dataset
from ladlang.values.arrays import Flags, Floats, Ints
from ladlang.values.conditions import Terms, all_of, sum_of
from ladlang_plugins.rules.features import BINS, Codes, Feature, Ordered, features_of, ordered

MOST_ROWS = 60_000
MOST_CELLS = 4_000_000
CHOICE = 0.0
TERM = 1.0


class Test(NamedTuple):
    """A feature, and a bit for each of its bins that passes."""

    feature: int
    mask: int


Pattern = tuple[Test, ...]


@dataclass(frozen=True, eq=False)
class Table:
    """Distinct rows of bins, in an order that depends only on what they hold. `mass` is how much each counts."""

    features: list[Feature]
    codes: Codes
    labels: Ints
    mass: Floats
    classes: int
    sizes: Ints
    is_ordered: Flags
    costs: Floats
    """What a test of each feature costs, in conditions."""

    def matches(self, pattern: Pattern) -> Flags:
        flags = np.ones(len(self.labels), np.bool_)
        for feature, mask in pattern:
            passing = np.unpackbits(np.frombuffer(mask.to_bytes(8, "little"), np.uint8), bitorder="little")
            flags &= passing.view(np.bool_).take(self.codes[:, feature])
        return flags

    def condition(self, pattern: Pattern) -> Condition:
        """Tests of one feature become one."""
        masks: dict[int, int] = {}
        for feature, mask in sorted(pattern):
            masks[feature] = masks.get(feature, mask) & mask
        return all_of(self.features[feature].condition(mask) for feature, mask in masks.items())


def table_of(
    context: Context, data: Dataset, labels: Ints, directions: Sequence[Terms], seed: int
) -> Table:
    binned: list[tuple[Feature, Codes]] = []
    for column in data.features:
        context.check()
        binned += features_of(column, data.weights)
    for terms in directions:
        context.check()
        binned.append(ordered(terms, sum_of(terms, data), data.weights))
    features = [feature for feature, _ in binned]
    random = np.random.default_rng(seed)
    rows, mass = _distinct([codes for _, codes in binned], labels, data.weights, random)
    room = max(1000, min(MOST_ROWS, MOST_CELLS // max(1, len(features))))
    if len(rows) > room:
        kept, mass = _sample(labels[rows], mass, room, random)
        rows = rows[kept]
    codes = np.empty((len(rows), len(features)), np.uint8)
    for at, (_, own) in enumerate(binned):
        codes[:, at] = own[rows]
    sizes = np.array([each.size for each in features], np.int64)
    is_ordered = np.array([isinstance(each, Ordered) for each in features], np.bool_)
    terms_in = np.array([len(each.terms) if isinstance(each, Ordered) else 1 for each in features])
    costs = 1 + TERM * (terms_in - 1) + CHOICE * (np.log2(np.maximum(sizes - 2, 2)) / 6 - 0.5)
    return Table(features, codes, labels[rows], mass, int(labels.max()) + 1, sizes, is_ordered, costs)


def _distinct(
    columns: list[Codes], labels: Ints, weights: Floats | None, random: np.random.Generator
) -> tuple[Ints, Floats]:
    """One of each set of equal rows, by a 64-bit hash, and the set's weight."""
    salts = random.integers(1 << 64, size=(len(columns), BINS), dtype=np.uint64)
    keys = labels.astype(np.uint64)
    for salt, codes in zip(salts, columns, strict=True):
        keys += salt.take(codes)
    order = keys.argsort()
    keys = keys[order]
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    return order[starts], np.add.reduceat(np.ones(len(keys)) if weights is None else weights[order], starts)


def _sample(labels: Ints, mass: Floats, room: int, random: np.random.Generator) -> tuple[Ints, Floats]:
    """About `room` rows that stand for all. Every class gets an equal part, so a rare one is kept whole."""
    totals = np.bincount(labels, mass)
    chances = np.minimum(1, mass / totals[labels] * room / len(totals))
    kept = np.flatnonzero(random.random(len(mass)) < chances)
    return kept, mass[kept] / chances[kept]
