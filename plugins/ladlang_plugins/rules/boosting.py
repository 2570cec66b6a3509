"""Lowering the loss plus the price of the conditions: add votes, revise their patterns, drop the weak."""

import math
from collections.abc import Iterator

import numpy as np

from ladlang.plugin import Context
from ladlang.values.arrays import Flags, Floats
from ladlang_plugins.rules import logistic
from ladlang_plugins.rules.logistic import Model, Vote, fit
from ladlang_plugins.rules.search import LONGEST, Goal, Searcher
from ladlang_plugins.rules.table import Table

CYCLES = 3
MOST_VOTES = 400
LARGEST_STEP = 4.0
OVERSHOOT = 0.6
"""Votes are added down to this share of the price, since revising may yet make them pay."""
SEARCH_PRICE = 1.0
DOUBT = 1.0
REVISE_EVERY = 0


class Booster:
    def __init__(self, context: Context, table: Table, price: float) -> None:
        self._context, self._table, self._price = context, table, price
        self._searcher = Searcher(table)
        # With two classes, a vote against the second is one for the first.
        self._targets = range(table.classes == 2, table.classes)
        self._flat = np.zeros(len(table.labels))

    def models(self) -> Iterator[Model]:
        """Ever better models, from the base scores on."""
        everywhere = np.ones(len(self._table.labels), np.bool_)
        bases = [Vote((), target, 0.0, everywhere) for target in self._targets]
        yield (best := self._fit(bases, np.zeros(len(bases))))
        for _ in range(CYCLES):
            start = model = best
            for model in self._growing(start):
                if self._objective(model) < self._objective(best):
                    yield (best := model)
            model = self._pruned(self._revised(self._pruned(self._revised(model))))
            if self._objective(model) < self._objective(best):
                yield (best := model)
            if self._objective(best) > self._objective(start) - 0.1 * self._price:
                return

    def _objective(self, model: Model) -> float:
        return model.loss + self._price * model.cost

    def _fit(self, votes: list[Vote], weights: Floats) -> Model:
        return fit(self._context, self._table, votes, weights)

    def _growing(self, model: Model) -> Iterator[Model]:
        """Rounds in which each class may gain a vote."""
        targets = list(self._targets)
        while targets and len(model.votes) < MOST_VOTES:
            votes, weights, chances = list(model.votes), model.weights.tolist(), model.row_chances()
            for target in list(targets):
                vote, weight, gain = self._proposal(target, chances[target])
                if gain <= OVERSHOOT * self._price * vote.cost + logistic.TOLERANCE or not vote.pattern:
                    targets.remove(target)
                else:
                    votes.append(vote)
                    weights.append(weight)
                    if len(targets) > 1:
                        _shift(chances, target, vote.fires, weight)
            if targets:
                model = self._fit(votes, np.array(weights))
                if REVISE_EVERY:
                    model = self._revised(model)
                yield model

    def _proposal(self, target: int, chances: Floats) -> tuple[Vote, float, float]:
        """The best new vote on a class, a first weight for it, and about how far the loss would fall."""
        self._context.check()
        table = self._table
        expected = table.mass * chances
        slopes, curves = table.mass * (table.labels == target) - expected, expected * (1 - chances)
        whole = float(curves.sum()) + 1e-9
        slopes -= curves * (slopes.sum() / whole)
        goal = Goal(self._price * SEARCH_PRICE, logistic.RIDGE, whole, -LARGEST_STEP, LARGEST_STEP)
        found = self._searcher.best(slopes, curves, goal, [()], LONGEST)
        fires = table.matches(found.pattern)
        weight = slopes[fires].sum() / (curves[fires].sum() + logistic.RIDGE)
        weight = min(max(weight, -LARGEST_STEP), LARGEST_STEP)
        return Vote(found.pattern, target, found.cost, fires), weight, found.worth + goal.price * found.cost

    def _revised(self, model: Model) -> Model:
        """Each pattern in turn may lose, gain or swap a test. At a fixed weight, a row's gain is exact."""
        table, votes, chances = self._table, list(model.votes), model.row_chances()
        # With no curve, and a vote held at 1, the gain is the sum of the slopes.
        goal, changed = Goal(self._price, 1e-12, 1.0, 1.0, 1.0), False
        for at, weight in enumerate(model.weights.tolist()):
            pattern, target, _, fires = votes[at]
            if not pattern:
                continue
            self._context.check()
            _shift(chances, target, fires, -weight)
            lost = np.log(chances[target] * math.expm1(weight) + 1 + 1e-15)
            gains = table.mass * (weight * (table.labels == target) - lost)
            seeds = [pattern, *(pattern[:place] + pattern[place + 1 :] for place in range(len(pattern)))]
            found = self._searcher.best(gains, self._flat, goal, seeds, 1)
            if found.pattern and found.pattern != pattern:
                votes[at] = Vote(found.pattern, target, found.cost, table.matches(found.pattern))
                changed = True
            _shift(chances, target, votes[at].fires, weight)
        return self._fit(votes, model.weights) if changed else model

    def _pruned(self, model: Model) -> Model:
        """Drop votes that do not pay, the least useful first by Wald's estimate."""
        while True:
            inverse = model.inverse_hessian()
            costs = self._price * np.array([vote.cost for vote in model.votes])
            rises = model.weights**2 / (2 * inverse.diagonal())
            margins = np.where([bool(vote.pattern) for vote in model.votes], rises - DOUBT * costs, np.inf)
            for at in margins.argsort(kind="stable")[: (margins < 0).sum()].tolist():
                weights = model.weights - inverse[at] * (model.weights[at] / inverse[at, at])
                smaller = self._fit(model.votes[:at] + model.votes[at + 1 :], np.delete(weights, at))
                if self._objective(smaller) < self._objective(model):
                    model = smaller
                    break
            else:
                return model


def _shift(chances: Floats, target: int, fires: Flags, weight: float) -> None:
    """Update the rows' chances for a further vote."""
    chances[target] *= np.where(fires, math.exp(weight), 1.0)
    chances /= chances.sum(axis=0)
