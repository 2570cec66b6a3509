"""Lowering the loss plus the price of the conditions: add votes, revise their patterns, drop the weak."""

import math
from collections.abc import Callable

import numpy as np

from ladlang.plugin import Context
from ladlang.values.arrays import Floats
from ladlang_plugins.rules.gains import Goal
from ladlang_plugins.rules.logistic import LARGEST_STEP, TOLERANCE, Model, Vote, fit
from ladlang_plugins.rules.revision import shift, with_better_tests, with_placed_cuts
from ladlang_plugins.rules.search import LONGEST, Searcher
from ladlang_plugins.rules.table import Table

CYCLES = 2
MOST_VOTES = 400
ROWS_A_NAT = 1500
RIDGE = 2.0
LEAST_RIDGE = 0.02
SMALL, LARGE = 100, 700
"""Below the first a full ridge would drown the rows, and above the second it only blurs exact logic."""
SEARCH_RIDGE = 0.3
FINAL_RIDGE = 0.4
UNEXPLAINED = 0.12
"""The mean variance of a class, of at most 0.25, from which pairs of tests are worth trying."""
MOST_PAIRED = 100


def boosted(context: Context, table: Table, price: float, on_better: Callable[[Model], None]) -> Model:
    booster = Booster(context, table, min(1.0, price), on_better)
    model = booster.grown(booster.bases())
    if price > 1:
        # Rules that pay only together are found at the usual price, and then thinned out.
        model, booster = booster.tidied(model), Booster(context, table, price, on_better)
        model = booster.fit(model.votes, model.weights)
    return booster.finished(booster.improved(model))


def nats_a_condition(table: Table, price: float) -> float:
    """As in Schwarz's criterion, until the table is so large that a model would no longer be small."""
    rows = float(table.mass.sum())
    return price * max(math.log(rows) / 2, rows / ROWS_A_NAT, 1e-3)


class Booster:
    def __init__(self, context: Context, table: Table, price: float, on_better: Callable[[Model], None]) -> None:
        self._context, self._table, self._on_better = context, table, on_better
        self._price = nats_a_condition(table, price)
        self._searcher = Searcher(context, table)
        # With two classes, a vote against the second is one for the first.
        self._targets = range(table.classes == 2, table.classes)
        # The ridge favours wide patterns. A rare class has none, and a high price leaves no others.
        rows = table.mass.sum()
        shares = np.bincount(table.labels, table.mass) / rows
        strength = RIDGE * min(rows / SMALL, 1, LARGE / rows) / max(1, price) ** 2
        self._ridges: Floats = LEAST_RIDGE + strength * 4 * shares * (1 - shares)

    def fit(self, votes: list[Vote], weights: Floats) -> Model:
        return fit(self._context, self._table, votes, weights, self._ridges)

    def bases(self) -> Model:
        everywhere = np.ones(len(self._table.labels), np.bool_)
        return self.fit([Vote((), each, 0.0, everywhere) for each in self._targets], np.zeros(len(self._targets)))

    def improved(self, model: Model) -> Model:
        model = self.tidied(model)
        for _ in range(CYCLES - 1):
            if (larger := self.grown(model)) is model:
                break
            before, model = model, min(model, self.tidied(larger), key=self._objective)
            self._on_better(model)
            if self._objective(model) > self._objective(before) - 0.1 * self._price:
                break
        return model

    def grown(self, model: Model) -> Model:
        """Rounds in which each class gains a vote, while one would pay."""
        targets = list(self._targets)
        while targets and len(model.votes) < MOST_VOTES:
            votes, weights, chances = list(model.votes), model.weights.tolist(), model.row_chances()
            for target in list(targets):
                if proposal := self._proposal(target, chances[target]):
                    votes.append(proposal[0])
                    weights.append(proposal[1])
                    shift(chances, target, votes[-1].fires, weights[-1])
                else:
                    targets.remove(target)
            if targets:
                model = self.fit(votes, np.array(weights))
                self._on_better(model)
        return model

    def tidied(self, model: Model) -> Model:
        for _ in range(2):
            votes = with_better_tests(self._context, self._table, model, self._searcher, self._price)
            is_same = all(new is old for new, old in zip(votes, model.votes, strict=True))
            before, model = model, self._pruned(model if is_same else self.fit(votes, model.weights))
            if model is before:
                break
        return model

    def finished(self, model: Model) -> Model:
        votes = with_placed_cuts(self._context, self._table, model)
        return fit(self._context, self._table, votes, model.weights, FINAL_RIDGE * self._ridges)

    def _objective(self, model: Model) -> float:
        return model.loss + self._price * model.cost

    def _proposal(self, target: int, chances: Floats) -> tuple[Vote, float] | None:
        """The best new vote on a class and a first weight for it, if it promises to pay."""
        table, ridge = self._table, float(self._ridges[target])
        expected = table.mass * chances
        slopes, curves = table.mass * (table.labels == target) - expected, expected * (1 - chances)
        whole = float(curves.sum()) + 1e-9
        slopes -= curves * (slopes.sum() / whole)
        goal = Goal(self._price, SEARCH_RIDGE * ridge, whole, -LARGEST_STEP, LARGEST_STEP)
        found = self._searcher.best(slopes, curves, goal, [()], LONGEST)
        if found.gain <= self._price * found.cost + TOLERANCE:
            if whole < UNEXPLAINED * table.mass.sum() or len(table.features) > MOST_PAIRED:
                return None
            # No single test hints at an exclusive or. Trying all pairs invites luck, so one must pay double.
            found = self._searcher.best_pair(slopes, curves, goal)
            if found.gain <= 2 * self._price * found.cost + TOLERANCE:
                return None
        fires = table.matches(found.pattern)
        weight = slopes[fires].sum() / (curves[fires].sum() + ridge)
        return Vote(found.pattern, target, found.cost, fires), min(max(weight, -LARGEST_STEP), LARGEST_STEP)

    def _pruned(self, model: Model) -> Model:
        """Drop the votes that do not pay. Wald's estimate names the suspects, and a refit decides."""
        while True:
            inverse = model.inverse_hessian()
            costs = np.array([self._price * vote.cost if vote.pattern else -np.inf for vote in model.votes])
            margins = model.weights**2 / (2 * inverse.diagonal()) - costs
            for at in margins.round(6).argsort(kind="stable")[: (margins < 0).sum()].tolist():
                weights = model.weights - inverse[at] * (model.weights[at] / inverse[at, at])
                smaller = self.fit(model.votes[:at] + model.votes[at + 1 :], np.delete(weights, at))
                if self._objective(smaller) < self._objective(model):
                    model = smaller
                    break
            else:
                return model
