"""The algorithms: grow boxes in rounds, cover each class, and write the rules."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ladlang.plugin import Answer, Context, LadError
from ladlang.toolkit.directions import find_directions
from ladlang.toolkit.training import commonest_class
from ladlang.values import Dataset, Rule, RuleSet, Status
from ladlang.values.columns import Value
from ladlang.values.conditions import CompareSum, Terms, sum_text
from ladlang.values.rules import ALWAYS
from ladlang_plugins.regularities.covering import Grower, Pool
from ladlang_plugins.regularities.given import read_directions
from ladlang_plugins.regularities.narrowing import Narrowing
from ladlang_plugins.regularities.positional import Positional
from ladlang_plugins.regularities.space import Box, Space
from ladlang_plugins.regularities.training import training_rows, weighty

DIRECTIONS = 4
MOST_ROUNDS = 24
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
    return _answer("stopped", weighty(data), [])


def _directions(context: Context, data: Dataset, type: int | None, directions: Directions) -> list[Terms]:
    data.classes("regularities")
    if type == 1 and directions:
        raise LadError("boxes of type 1 have no directions", "leave out `directions`, or write `type = 2`")
    if directions is None:
        directions = DIRECTIONS if type == 2 else 0
    if isinstance(directions, int):
        return find_directions(context, weighty(data), directions) if directions else []
    return read_directions(directions, data)


def _learn(context: Context, data: Dataset, directions: list[Terms], method: Method, bits: int, seed: int) -> Answer:
    space = Space(context, training_rows(context, data), directions)
    data, kinds = weighty(data), np.unique(space.classes)
    pools = [Pool(space, kind) for kind in kinds.tolist()]
    if len(pools) == 1:
        return _answer("exact", data, [])
    context.offer(lambda: _answer("stopped", data, _rules(space, _writable(_ranked(space, pools), len(data)))))
    random = np.random.default_rng(seed)
    grower = method(context, space, bits, random)
    _cover_once(context, pools, grower, len(data))
    effort = sum(_effort(box, len(space)) for pool in pools for box in pool.cover)
    for pool in pools:
        pool.improve(context, grower, max(grower.least_rounds, min(MOST_ROUNDS, EFFORT // effort)), random)
        context.progress(size=sum(len(each.cover) for each in pools))
    context.check()
    boxes = _ranked(space, pools)
    # A row outside every box is likeliest to be of a class that is common and hemmed in by many faces.
    faces = [sum(len(box.faces) for box in pool.cover) for pool in pools]
    likeliest = pools[(np.bincount(space.classes, space.weights)[kinds] * faces).argmax()].kind
    status: Status = "exact" if len(boxes) == len(pools) else "heuristic"
    return _answer(status, data, _rules(space, boxes), space.class_names[likeliest])


def _cover_once(context: Context, pools: list[Pool], grower: Grower, rows: int) -> None:
    """The classes take turns, so that a stop leaves boxes of each."""
    waiting, size = deque(pool.first_cover(grower) for pool in pools), 0
    while waiting:
        growth = waiting.popleft()
        if (to_come := next(growth, None)) is None:
            continue
        waiting.append(growth)
        size += 1
        context.progress(size=size)
        if (size + to_come) * rows > MOST_PAIRS:
            raise LadError(
                f"these {rows:,} rows would take more than {MOST_PAIRS // rows:,} pure boxes, "
                "the limit for so many rows",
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


def _answer(status: Status, data: Dataset, boxes: list[Rule], otherwise: Value | None = None) -> Answer:
    last = Rule(ALWAYS, commonest_class(data, "regularities") if otherwise is None else otherwise)
    rules = RuleSet((*boxes, last), has_else=True).measured(data)
    uses = Counter(
        terms
        for box in boxes
        for terms in dict.fromkeys(test.terms for test in box.condition.tests() if isinstance(test, CompareSum))
    )
    directions = [{"direction": sum_text(terms), "rules": count} for terms, count in uses.most_common()]
    return Answer(status, size=rules.size, conditions=rules.conditions, rules=rules, directions=directions)
