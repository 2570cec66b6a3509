"""The algorithms of `cover`."""

import numpy as np

from ladlang.control import Context
from ladlang.plugin import Answer, LadError
from ladlang.toolkit.setcover import Solution, integer_program, minimum_cover
from ladlang.values import PatternSet
from ladlang_plugins.cover.best import Best
from ladlang_plugins.cover.cubes import Cubes
from ladlang_plugins.cover.primes import TooMany, patterns_inside
from ladlang_plugins.cover.problem import Problem, pose
from ladlang_plugins.cover.search import local_search
from ladlang_plugins.cover.table import Table

MOST_PRIMES = 200_000
MOST_COLUMNS = 2_000_000
MOST_NODES = 1 << 22
TABLE_EFFORT = 1 << 28


def by_primes(
    context: Context,
    patterns: PatternSet,
    dont_care: PatternSet | None,
    avoid: PatternSet | None,
    seed: int,
    solver: str,
) -> Answer:
    problem = pose(context, patterns, dont_care, avoid)
    best = Best(context, problem)
    if not best.is_proved:
        # Strings have few primes for their number, so a long list of them raises the limits.
        most = max(MOST_PRIMES, 16 * problem.limits.size)
        nodes = max(MOST_NODES, 4 * problem.limits.size * problem.width)
        try:
            primes = patterns_inside(context, problem, most=most, nodes=nodes)
        except TooMany as reason:
            local_search(context, problem, best, seed)
            if not best.is_proved:
                context.note(f"the maximal patterns are too many for a proof: {reason}")
        else:
            _choose_among(context, problem, primes, best, seed, solver)
    return best.answer("stopped" if context.stopped else "heuristic")


def _choose_among(
    context: Context, problem: Problem, primes: Cubes, best: Best, seed: int, solver: str
) -> None:
    table = Table(context, problem, primes)
    is_complete = table.complete(TABLE_EFFORT if problem.has_gaps else np.inf)
    if not is_complete:
        local_search(context, problem, best, seed)

    def take(found: Solution) -> None:
        best.improve(primes.take(found.columns) if is_complete else None, found.bound)

    while not best.is_proved and not context.stopped:
        found = minimum_cover(
            context, table.set_cover, bound=best.bound, seed=seed, solver=solver, on_better=take
        )
        best.nodes += found.nodes
        take(found)
        if is_complete:
            return
        if not table.add_missed_by(found.columns):
            best.improve(primes.take(found.columns))
            return


def by_local_search(
    context: Context, patterns: PatternSet, dont_care: PatternSet | None, avoid: PatternSet | None, seed: int
) -> Answer:
    problem = pose(context, patterns, dont_care, avoid)
    best = Best(context, problem)
    if not best.is_proved:
        local_search(context, problem, best, seed)
    return best.answer("stopped" if context.stopped else "heuristic")


def by_integer_program(
    context: Context,
    patterns: PatternSet,
    dont_care: PatternSet | None,
    avoid: PatternSet | None,
    solver: str,
    maximal: bool,
) -> Answer:
    problem = pose(context, patterns, dont_care, avoid)
    best = Best(context, problem)
    try:
        columns = patterns_inside(context, problem, maximal, most=MOST_COLUMNS)
    except TooMany as reason:
        hint = "without `using ilp`, `cover` falls back on local search"
        raise LadError(f"the patterns are too many for an integer program: {reason}", hint) from None
    table = Table(context, problem, columns)
    table.complete()
    found = integer_program(context, table.set_cover, solver)
    best.nodes = found.nodes
    best.improve(columns.take(found.columns), found.bound)
    return best.answer("stopped" if context.stopped else "heuristic")


def as_given(patterns: PatternSet, avoid: PatternSet | None) -> Answer:
    """Any set covers itself, unless it overlaps `avoid`, which there was no time to find out."""
    if avoid is not None:
        return Answer("stopped", bound=0)
    return Answer("stopped", size=len(patterns), bound=0, patterns=patterns.on, nodes=0)
