"""The definitions, by brute force and in fractions."""

import math
import random
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import numpy as np

from ladlang.values import Column, Dataset


def random_dataset(seed, rows=14):
    """Tenths, so that many differences tie with the tolerance, with missing cells and two classes."""
    draw = random.Random(seed)

    def cells(values):
        return [None if draw.random() < 0.1 else draw.choice(values) for _ in range(rows)]

    numeric = [
        Column.of_numbers(name, np.array(cells([(start + step) / 10 for step in range(6)]), float))
        for name, start in (("x", 1), ("y y", -3), ("z", 1001))
    ]
    nominal = [Column.of_values("colour", cells(["red", "Red", "blue"])), Column.of_values("kind", cells("ab"))]
    return Dataset.of(numeric + nominal, label="kind")


def exact(value):
    return Fraction(str(value)) if isinstance(value, int | float) else value


@dataclass(frozen=True)
class Pattern:
    label: object
    values: frozenset
    rows: frozenset

    @property
    def key(self):
        return self.label, self.values


def key_of(item):
    return item["class"], frozenset((name, exact(value)) for name, value in item["pattern"].items())


class Definitions:
    def __init__(self, dataset, min_freq, alpha=0.05, epsilon=None, per_class=False, min_coverage=0.8, test=None):
        self.rows = [{name: exact(value) for name, value in row.items()} for row in dataset.items()]
        self.names = [each.name for each in dataset.features]
        self.alpha, self.epsilon, self.coverage = exact(alpha), exact(epsilon), exact(min_coverage)
        self.test = test or (lambda a, b, tolerance: a == b if isinstance(a, str) else abs(a - b) <= tolerance)
        groups = {None: range(len(self.rows))}
        if per_class:
            for label in {row[dataset.label] for row in self.rows} - {None}:
                groups[label] = [at for at, row in enumerate(self.rows) if row[dataset.label] == label]
        self.tolerances = {
            (label, name): self._tolerance(name, members) for label, members in groups.items() for name in self.names
        }
        self.patterns = {
            each.key: each
            for label, members in groups.items()
            if (label is not None) == per_class
            for each in self._described(label, members)
            if len(each.rows) >= math.ceil(exact(min_freq) * len(members))
        }

    def _tolerance(self, name, members):
        numbers = [self.rows[at][name] for at in members if isinstance(self.rows[at][name], Fraction)] or [0]
        return self.alpha * (max(numbers) - min(numbers)) if self.epsilon is None else self.epsilon

    def _described(self, label, members):
        for row in (self.rows[at] for at in members):
            similar = {
                name: {at for at in members if self.similar(label, name, row[name], self.rows[at][name])}
                for name in self.names
                if row[name] is not None
            }
            for size in range(1, len(similar) + 1):
                for names in combinations(similar, size):
                    rows = set.intersection(*map(similar.get, names))
                    yield Pattern(label, frozenset((name, row[name]) for name in names), frozenset(rows))

    def similar(self, label, name, value, other):
        return other is not None and self.test(value, other, self.tolerances[label, name])

    def shared_columns(self, label, one, other):
        """The number of columns in common, or 0 unless the patterns are similar in all of those."""
        mine, theirs = dict(one.values), dict(other.values)
        shared = mine.keys() & theirs.keys()
        return len(shared) * all(self.similar(label, name, mine[name], theirs[name]) for name in shared)

    def represents(self, kept, other):
        return kept == other or (
            len(kept.rows & other.rows) > self.coverage * min(len(kept.rows), len(other.rows))
            and self.shared_columns(kept.label, kept, other) == len(other.values)
        )

    def credit(self, kept, pattern, neighbours=5):
        def nearness(other):
            either = dict(pattern.values).keys() | dict(other.values).keys()
            return Fraction(self.shared_columns(None, pattern, other), len(either))

        votes, places, near = Counter(), neighbours, list(map(nearness, kept))
        for level in sorted(set(near), reverse=True):
            tied = [each for each, its in zip(kept, near, strict=True) if its == level]
            for each in tied:
                votes[each.label] += min(1, Fraction(places, len(tied)))
            places = max(0, places - len(tied))
        winners = [label for label, count in votes.items() if count == max(votes.values())]
        return (pattern.label in winners) / len(winners)
