"""Changing one pattern at a time while all weights stand still, which makes each row's gain exact."""

import math
from collections.abc import Callable

import numpy as np

from ladlang.control import Context, kernel
from ladlang.toolkit.cuts import shortest_cut
from ladlang.values.arrays import Flags, Floats
from ladlang_plugins.rules.features import Ordered, Ranking
from ladlang_plugins.rules.gains import Goal
from ladlang_plugins.rules.logistic import Model, Vote
from ladlang_plugins.rules.search import Searcher
from ladlang_plugins.rules.table import Table

HEAT = 1.5
"""How far a cut may stray from the best, in nats."""
NO_HEAT = 0.05
MIDDLE = np.array([0.4, 0.6])


def with_better_tests(context: Context, table: Table, model: Model, searcher: Searcher, price: float) -> list[Vote]:
    """Each pattern may lose, gain or swap a test."""
    # With no curve, and a vote held at 1, a pattern's gain is the sum of the slopes.
    goal, curves = Goal(price, 1e-12, 1.0, 1.0, 1.0), np.zeros(len(table.labels))

    def revised(vote: Vote, gains: Floats) -> Vote:
        pattern = vote.pattern
        seeds = [pattern, *(pattern[:place] + pattern[place + 1 :] for place in range(len(pattern)))]
        found = searcher.best(gains, curves, goal, seeds, 1)
        if found.pattern == pattern:
            return vote
        return Vote(found.pattern, vote.target, found.cost, table.matches(found.pattern))

    return _each_in_turn(context, table, model, revised)


def with_placed_cuts(context: Context, table: Table, model: Model) -> list[Vote]:
    """Each cut leaves the borders of the bins for a short decimal amid its likely places."""
    heat = HEAT if model.errors > 1e-6 else NO_HEAT

    def revised(vote: Vote, gains: Floats) -> Vote:
        tests = list(vote.pattern)
        for place, test in enumerate(vote.pattern):
            feature = table.features[test.feature]
            if isinstance(feature, Ordered) and feature.ranking and feature.cut_of(test) is not None:
                at_stake = gains * table.matches((*tests[:place], *tests[place + 1 :])) / heat
                tests[place] = test._replace(cut=_likely_cut(feature.ranking, at_stake if test.is_below else -at_stake))
        if tuple(tests) == vote.pattern:
            return vote
        return vote._replace(pattern=tuple(tests), fires=table.matches(tuple(tests)))

    return _each_in_turn(context, table, model, revised)


def _likely_cut(ranking: Ranking, gains: Floats) -> float:
    """Near the median of the posterior, which is steadier than its peak. A row gains by lying below."""
    order, rising, gaps = ranking
    sums, below, above = gains[order].cumsum()[gaps], rising[gaps], rising[gaps + 1]
    widths = above / 2 - below / 2 + 1e-300
    if math.isinf(below[0]) or math.isinf(above[-1]):
        widths[np.isinf(widths)] = min(widths.min(), 1)
    odds = (np.sqrt(widths) * np.exp(sums - sums.max())).cumsum()
    low, high = odds.searchsorted(odds[-1] * MIDDLE)
    return shortest_cut(below[low], above[high])


def _each_in_turn(context: Context, table: Table, model: Model, revised: Callable[[Vote, Floats], Vote]) -> list[Vote]:
    """`revised` is given a vote, and how far the loss of each row falls if the vote fires on it."""
    votes, chances = list(model.votes), model.row_chances()
    for at, (vote, weight) in enumerate(zip(model.votes, model.weights.tolist(), strict=True)):
        if vote.pattern:
            context.check()
            shift(chances, vote.target, vote.fires, -weight)
            lost = np.log(chances[vote.target] * math.expm1(weight) + (1 + 1e-15))
            votes[at] = revised(vote, table.mass * (weight * (table.labels == vote.target) - lost))
            shift(chances, vote.target, votes[at].fires, weight)
    return votes


@kernel
def shift(chances: Floats, target: int, fires: Flags, weight: float) -> None:
    """Update the rows' chances for a further vote."""
    odds = math.exp(weight)
    for row in range(len(fires)):
        if fires[row]:
            chances[target, row] *= odds
            total = 0.0
            for each in range(len(chances)):
                total += chances[each, row]
            for each in range(len(chances)):
                chances[each, row] /= total
