"""`equiv` on boosted and diagonal instances, beside the plain PySAT loop."""

from collections.abc import Iterator
from functools import partial, reduce
from itertools import count, islice

import numpy as np
from pysat.solvers import Cadical195

from benchmarks.harness import Row, timed, warm
from ladlang import PatternSet, Session
from ladlang.toolkit.sat import literals_of


def plain_loop(left: PatternSet, right: PatternSet) -> tuple[float, bool]:
    """Load one side's negation as clauses and assume each pattern of the other, both ways round."""
    sides = [(literals_of(inner), literals_of(outer, sign=-1)) for inner, outer in ((left, right), (right, left))]

    def is_inside(patterns: list[list[int]], clauses: list[list[int]]) -> bool:
        with Cadical195(bootstrap_with=clauses) as solver:
            return not any(solver.solve(assumptions=each) for each in patterns)

    return timed(lambda: all([is_inside(*side) for side in sides]))  # noqa: C419 (equiv reports both ways too)


def boosted(session: Session, factors: int, least: int, most: int) -> Iterator[tuple[PatternSet, PatternSet]]:
    pairs = (session.query("equivalent_pair", seed=seed) for seed in count(100 * factors))
    sized = (pair for pair in pairs if all(least <= len(side) <= most for side in (pair.left, pair.right)))
    product = partial(session.query, "product")
    while chosen := list(islice(sized, factors)):
        yield (reduce(product, (each.left for each in chosen)), reduce(product, (each.right for each in chosen)))


def perturbed(patterns: PatternSet, seed: int) -> PatternSet:
    """The same patterns, but for one with a literal flipped."""
    random, symbols = np.random.default_rng(seed), patterns.symbols()
    row = symbols[random.integers(len(symbols))]
    row[random.choice(np.flatnonzero(row != ord("-")))] ^= 1
    return PatternSet.from_symbols(symbols)


def rows(session: Session) -> Iterator[Row]:
    def measured(pairs: list[tuple[PatternSet, PatternSet]]) -> tuple[list[float], list[float], str]:
        ours = [warm(partial(session.query, "equiv", *pair)) for pair in pairs]
        theirs = [plain_loop(*pair) for pair in pairs]
        assert [result.holds for _, result in ours] == [holds for _, holds in theirs]
        sizes = [len(side) for pair in pairs for side in pair]
        remark = f"{min(sizes):,} to {max(sizes):,} patterns a side; {sum(each[1] for each in theirs)} equivalent"
        return [each[0] for each in ours], [each[0] for each in theirs], remark

    small, large = list(islice(boosted(session, 2, 13, 33), 10)), list(islice(boosted(session, 3, 27, 33), 3))
    for kind, change in (("", lambda side, seed: side), (", perturbed", perturbed)):
        ours, theirs, remark = measured([(left, change(right, at)) for at, (left, right) in enumerate(small)])
        yield Row(
            f"`equiv`, slowest of 10 on 30 positions{kind}",
            max(ours),
            "PySAT loop",
            max(theirs),
            limit=0.02,
            remark=remark,
        )
        ours, theirs, remark = measured([(left, change(right, at)) for at, (left, right) in enumerate(large)])
        yield Row(f"`equiv`, 3 on 45 positions{kind}", sum(ours), "PySAT loop", sum(theirs), ratio=2, remark=remark)
    first, second = (session.query("diagonal", width=1000, form=form) for form in (1, 2))
    for kind, right in (("", second), (", less a pattern", second.take(slice(-1)))):
        ours, theirs, _ = measured([(first, right)])
        yield Row(f"`equiv`, diagonal, n = 1,000{kind}", ours[0], "PySAT loop", theirs[0], limit=1)
