"""Statements about a row, as clauses over which cell it lies in, and as weighted sums of votes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count, pairwise

import numpy as np

from ladlang.values import Condition, RuleSet
from ladlang.values.columns import Value
from ladlang.values.conditions import And, Junction, Not, Test
from ladlang_plugins.audits.axes import Key, key_of
from ladlang_plugins.audits.space import Space

TRUE = 1
Lead = tuple[int, dict[int, int], int]
"""If the first literal holds, the weights of the literals that hold add up to at least the last number."""


class Formula:
    """`ladders[key][i]` says that the row's cell on that axis is cell i or a later one."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.clauses: list[list[int]] = [[TRUE]]
        self.leads: list[Lead] = []
        self._variables = count(TRUE + 1)
        self._conjunctions: dict[frozenset[int], int] = {}
        self.ladders = {
            key: [TRUE, *(self.variable() for _ in axis.samples[1:]), -TRUE] for key, axis in space.axes.items()
        }
        self.clauses += ([-higher, lower] for ladder in self.ladders.values() for lower, higher in pairwise(ladder))
        for terms in space.sums:
            own, parts = self._is_missing(terms), self.any_of(self._is_missing(name) for _, name in terms)
            self.clauses += [[own, -parts], [-own, parts]]

    def variable(self) -> int:
        return next(self._variables)

    def _is_missing(self, key: Key) -> int:
        return self.ladders[key][self.space.axes[key].present]

    def all_of(self, literals: Iterable[int]) -> int:
        parts = frozenset(literals) - {TRUE}
        if len(parts) < 2 or -TRUE in parts:
            return -TRUE if -TRUE in parts else next(iter(parts), TRUE)
        if parts not in self._conjunctions:
            whole = self._conjunctions[parts] = self.variable()
            self.clauses += [*([-whole, each] for each in sorted(parts)), [whole, *(-each for each in sorted(parts))]]
        return self._conjunctions[parts]

    def any_of(self, literals: Iterable[int]) -> int:
        return -self.all_of(-each for each in literals)

    def within(self, key: Key, cells: Sequence[int]) -> int:
        ladder = self.ladders[key]
        return self.any_of(self.all_of([ladder[start], -ladder[stop]]) for start, stop in runs(cells))

    def holds(self, condition: Condition) -> int:
        return self._holds(self.space.plain(condition))

    def _holds(self, condition: Condition) -> int:
        if isinstance(condition, Not):
            return -self._holds(condition.inner)
        if isinstance(condition, Junction):
            return (self.all_of if isinstance(condition, And) else self.any_of)(map(self._holds, condition.parts))
        assert isinstance(condition, Test)
        key = key_of(condition)
        return self.within(key, np.flatnonzero(self.space.axes[key].cells_of(condition)).tolist())

    def decisions(self, rules: RuleSet) -> dict[Value | None, int]:
        """A literal for each class, and for none. One of them holds, and only that of the real decision can."""
        matches = [self.holds(rule.condition) for rule in rules.conditional]
        reasons: dict[Value | None, list[int]] = {name: [] for name in (*rules.classes, None)}
        unmatched = TRUE
        for rule, match in zip(rules.conditional, matches, strict=True):
            if not rules.is_weighted:
                reasons[rule.decision].append(self.all_of([unmatched, match]))
            unmatched = self.all_of([unmatched, -match])
        reasons[rules.rules[-1].decision if rules.has_else else None].append(unmatched)
        for at, name in enumerate(rules.classes if rules.is_weighted else ()):
            reasons[name].append(self.all_of([-unmatched, self._wins(rules, matches, at)]))
        literals = {name: self.any_of(each) for name, each in reasons.items()}
        self.clauses.append(list(literals.values()))
        return literals

    def _wins(self, rules: RuleSet, matches: list[int], winner: int) -> int:
        wins = self.variable()
        for rival in set(range(len(rules.classes))) - {winner}:
            lead: Counter[int] = Counter()
            for match, index, vote in zip(matches, rules.class_indices(), rules.votes()[0], strict=False):
                lead[match] += vote * ((index == winner) - (index == rival))
            self.leads.append((wins, dict(lead), int(rival < winner)))
        return wins

    def cells_in(self, true: set[int]) -> dict[Key, int]:
        return {key: sum(each in true for each in ladder[1:-1]) for key, ladder in self.ladders.items()}


def runs(cells: Sequence[int]) -> list[tuple[int, int]]:
    """Ascending numbers as ranges."""
    members = set(cells)
    starts, stops = (
        [each for each in cells if each - 1 not in members],
        [each + 1 for each in cells if each + 1 not in members],
    )
    return list(zip(starts, stops, strict=True))
