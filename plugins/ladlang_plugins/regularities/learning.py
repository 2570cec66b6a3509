"""The algorithms: grow boxes in rounds, cover each class, and write the rules."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ladlang.plugin import Answer, Context, LadError
from ladlang.toolkit.directions import find_directions
from ladlang.values import Dataset, Rule, RuleSet, Status
from ladlang.values.conditions import CompareSum, Terms, sum_text
from ladlang.values.rules import ALWAYS
from ladlang_plugins.regularities.covering import Grower, Pool
from ladlang_plugins.regularities.given import read_directions
from ladlang_plugins.regularities.narrowing import Narrowing
from ladlang_plugins.regularities.positional import Positional
from ladlang_plugins.regularities.space import Box, Space
from ladlang_plugins.regularities.training import commonest_class, counted, training_rows

DIRECTIONS = 4
MOST_ROUNDS = 12
ROUNDS_PER_COVER = 6
EFFORT = 200_000_000
"""The tests of a row against a face that the rounds may take, which fixes their number."""
BOX_OVERHEAD = 4000
"""What a face costs however few the rows are, as a number of rows."""
MOST_PAIRS = 10**9
"""The limit on boxes times rows."""
STOPPED_EFFORT = 40_000_000

Directions = int | Sequence[Any] | None
Method = Callable[[Context, Space, int, np.random.Generator], Grower]


def by_narrowing(
    context: Context, data: Dataset, type: int | None, bits: int, directions: Directions, seed: int
) -> Answer:
    return _learn(context, data, _directions(context, data, type, directions), Narrowing, bits, seed)


def by_positions(
    context: Context, data: Dataset, type: int | None, bits: int, directions: Directions, seed: int
) -> Answer:
    return _learn(context, data, _directions(context, data, type, directions), Positional, bits, seed)


def no_boxes(data: Dataset) -> Answer:
    return _answer("stopped", counted(data), [])


def _directions(context: Context, data: Dataset, type: int | None, directions: Directions) -> list[Terms]:
    data.classes("regularities")
    if type == 1 and directions:
        raise LadError("boxes of type 1 have no directions", "leave out `directions`, or write `type = 2`")
    if directions is None:
        directions = DIRECTIONS if type == 2 else 0
    if isinstance(directions, int):
        return find_directions(context, data, directions)
    return read_directions(directions, data)


def _learn(
    context: Context, data: Dataset, directions: list[Terms], method: Method, bits: int, seed: int
) -> Answer:
    space = Space(context, training_rows(context, data), directions)
    data, pools = counted(data), [Pool(space, kind) for kind in np.unique(space.classes).tolist()]
    if len(pools) == 1:
        return _answer("exact", data, [])
    context.offer(
        lambda: _answer("stopped", data, _rules(space, _writable(_ranked(space, pools), len(data))))
    )
    random = np.random.default_rng(seed)
    grower = method(context, space, bits, random)
    size = 0
    for pool in pools:
        for box in pool.grow(grower, 0, []):
            pool.cover.append(box)
            size += 1
            context.progress(size=size)
            _refuse_too_many(size, len(data))
    effort = sum(_effort(box, len(space)) for box in _ranked(space, pools))
    rounds = max(grower.least_rounds, min(MOST_ROUNDS, EFFORT // effort))
    for pool in pools:
        for turn in range(1, rounds):
            # Once there is a good cover, half of it stays and the rest is grown anew to fit.
            regrows = turn >= max(ROUNDS_PER_COVER, grower.least_rounds)
            list(pool.grow(grower, turn, [box for box in pool.cover if regrows and random.random() < 0.5]))
            if turn % ROUNDS_PER_COVER == ROUNDS_PER_COVER - 1 and turn < rounds - 1:
                pool.choose(context, seed)
        pool.choose(context, seed)
        context.progress(size=sum(len(each.cover) for each in pools))
    context.check()
    boxes = _ranked(space, pools)
    return _answer("exact" if len(boxes) == len(pools) else "heuristic", data, _rules(space, boxes))


def _refuse_too_many(boxes: int, rows: int) -> None:
    if boxes * rows > MOST_PAIRS:
        raise LadError(
            f"these {rows:,} rows need more than {MOST_PAIRS // rows:,} pure boxes, the limit for their number",
            "`rules` tolerates noise; or learn from fewer rows",
        )


def _effort(box: Box, rows: int) -> int:
    return len(box.faces) * (rows + BOX_OVERHEAD)


def _writable(boxes: list[Box], rows: int) -> list[Box]:
    """As many as can be written and checked in the moment that is left after a stop."""
    efforts = np.cumsum([_effort(box, rows + 4 * BOX_OVERHEAD) for box in boxes])
    return boxes[: int(efforts.searchsorted(STOPPED_EFFORT))]


def _ranked(space: Space, pools: list[Pool]) -> list[Box]:
    boxes = [box for pool in pools for box in pool.cover]
    return sorted(boxes, key=lambda box: -space.weights[box.rows].sum())


def _rules(space: Space, boxes: list[Box]) -> list[Rule]:
    return [Rule(space.condition(box), space.class_names[space.classes[box.rows[0]]]) for box in boxes]


def _answer(status: Status, data: Dataset, boxes: list[Rule]) -> Answer:
    rules = RuleSet((*boxes, Rule(ALWAYS, commonest_class(data))), has_else=True).measured(data)
    uses = Counter(
        terms
        for box in boxes
        for terms in dict.fromkeys(
            test.terms for test in box.condition.tests() if isinstance(test, CompareSum)
        )
    )
    directions = [{"direction": sum_text(terms), "rules": count} for terms, count in uses.most_common()]
    return Answer(status, size=rules.size, conditions=rules.conditions, rules=rules, directions=directions)
