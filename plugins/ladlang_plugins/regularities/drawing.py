"""Regularities as boxes and oblique cells over the rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np

from ladlang.toolkit import drawing
from ladlang.toolkit.drawing import FAINT, Axes, Figure, Picture, label, panel, part
from ladlang.toolkit.replay import first_dataset
from ladlang.values import Column, Condition, Dataset, Result, Rule
from ladlang.values.arrays import Flags, Floats
from ladlang.values.conditions import And, Compare, CompareSum, Missing, Not, Terms, sum_of, sum_text
from ladlang.values.text import plural

MOST_POINTS, MOST_BOXES, MOST_PANELS, MOST_NAMES = 3000, 12, 6, 16
Looks = Mapping[Any, tuple[str, str]]


@dataclass(frozen=True)
class Side:
    """An axis: a column or a sum. Missing cells lie in a lane of their own, below the rest."""

    terms: Terms
    places: Floats
    low: float
    high: float
    lane: float | None
    """Where the missing cells lie, if there are any."""
    values: Column | None = None
    """For a nominal column, what stands at each whole number."""

    @staticmethod
    def of(terms: Terms, rows: Dataset) -> "Side":
        column = rows.column(terms[0][1])
        shake = np.random.default_rng(rows.columns.index(column.name)).uniform(-0.3, 0.3, len(rows))
        if len(terms) == 1 and not column.is_numeric and column.raw is None:
            _, firsts, codes = np.unique(column.cells, return_index=True, return_inverse=True)
            return Side(terms, codes + shake, -0.6, len(firsts) - 0.4, None, column.take(firsts))
        numbers = sum_of(terms, rows)
        low, high = drawing.extent(numbers[abs(numbers) < drawing.HUGE])
        if not np.isnan(numbers).any():
            return Side(terms, numbers.clip(low, high), low, high, None)
        step = (high - low) / 14
        places = np.where(np.isnan(numbers), low + step * (shake - 0.5), numbers.clip(low, high))
        return Side(terms, places, low - step, high, low - step / 2)

    def stretches(self, tests: Sequence[Condition]) -> list[tuple[float, float]]:
        """The runs of the axis that its tests of names and of missing cells allow."""
        own = [test for test in tests if _terms(test) == self.terms]
        if self.values is not None:
            allowed = And(tuple(own)).holds(Dataset.of([self.values]))
            edges = np.flatnonzero(np.diff(allowed, prepend=False, append=False)).reshape(-1, 2)
            return [(start - 0.45, end - 0.55) for start, end in edges.tolist()]
        if self.lane is None:
            return [(self.low, self.high)]
        blank = Dataset.of(Column(name, np.array([np.nan])) for _, name in self.terms)
        edge = 2 * self.lane - self.low
        start = self.low if And(tuple(own)).holds(blank)[0] else edge
        return [(start, edge if any(isinstance(test, Missing) for test in own) else self.high)]


def boxes(value: Result) -> Picture:
    data = first_dataset(value)
    assert data is not None
    title = f"{value.rules.size:,} pure box{'es' * (value.rules.size != 1)}"
    if not (rules := [rule for rule in value.rules.conditional if rule.condition.size()]):
        return drawing.nothing(title)
    data = data.take(~data.classes("plot").missing)
    rows = data.take(np.random.default_rng(0).permutation(len(data))[:MOST_POINTS])
    looks = drawing.class_looks(data.classes("plot").values or ())
    names = value.rules.columns
    is_flat = len(names) <= 2
    shown = drawing.taking_turns([rule.decision for rule in rules], MOST_BOXES if is_flat else MOST_PANELS)

    def plane(figure: Figure) -> None:
        sides = _sides([((1, name),) for name in sorted(names, key=data.columns.index)], rows)
        axes = panel(figure, 0, 0, 5.2, 3.7)
        for at in shown:
            _box(axes, sides, _tests(rules[at]), looks[rules[at].decision][0])
        _points(axes, sides, rows, looks, np.ones(len(rows), np.bool_), 1)
        drawing.legend(figure, looks, drawing.depth(axes) + 0.12, 5.2)

    def panels(figure: Figure) -> None:
        across, top, bottom = 2 if len(shown) == 4 else 3, 0.0, 0.0
        for turn, at in enumerate(shown):
            if turn and turn % across == 0:
                top = bottom + 0.55
            axes = panel(figure, turn % across * 3.6, top, 2.45, 2)
            held = plural(int(rules[at].condition.holds(data).sum()), "row")
            _own_view(axes, f"Box {at + 1}: {label(rules[at].decision, 26)}\n{held}", rules[at], rows, looks)
            bottom = max(bottom, drawing.depth(axes))
        drawing.legend(figure, looks, bottom + 0.12, 6)

    reading = "Each has the colour of its class, and may run on past the picture's edge."
    if not is_flat:
        reading = (
            "Each box is drawn along the two axes that matter most to it. Grey rows fail its other tests."
        )
    notes = [reading, *part(len(shown), len(rules), "the largest of each class, {} boxes")]
    return Picture(
        title, plane if is_flat else panels, notes + part(len(rows), len(data), "a sample of {} rows")
    )


def _tests(rule: Rule) -> tuple[Condition, ...]:
    return rule.condition.parts if isinstance(rule.condition, And) else (rule.condition,)


def _terms(test: Condition) -> Terms:
    inner = next(test.tests())
    return inner.terms if isinstance(inner, CompareSum) else ((1, inner.names()[0]),)


def _sides(sums: Sequence[Terms], rows: Dataset) -> list[Side]:
    """Two axes. Where one is enough, the rows spread along another column, or else by their class."""
    spare = sorted(rows.features, key=lambda column: not column.is_numeric)
    others = [((1.0, name),) for name in [*(column.name for column in spare), rows.label or ""]]
    first, second = [Side.of(terms, rows) for terms in list(dict.fromkeys([*sums, *others]))[:2]]
    return [second, first] if first.values is not None and second.values is None else [first, second]


def _own_view(axes: Axes, heading: str, rule: Rule, rows: Dataset, looks: Looks) -> None:
    tests = _tests(rule)
    passes = np.array([test.holds(rows) for test in tests])
    sums = list(dict.fromkeys(map(_terms, tests)))
    views: list[Sequence[Terms]] = [*combinations(sums, 2)] or [sums]
    views[:0] = [[((1, name),) for _, name in terms] for terms in sums if len(terms) == 2]

    def drawn(view: Sequence[Terms]) -> Flags:
        plain = {terms[0][1] for terms in view if len(terms) == 1}
        return np.array([_terms(test) in view or plain >= set(test.columns()) for test in tests])

    # The best view leaves the fewest rows inside what it draws, and an oblique side is worth showing.
    view = min(views, key=lambda view: (not _is_oblique(view, sums), passes[drawn(view)].all(axis=0).sum()))
    sides, is_drawn = _sides(view, rows), drawn(view)
    _box(
        axes,
        sides,
        [test for test, flag in zip(tests, is_drawn, strict=True) if flag],
        looks[rule.decision][0],
    )
    _points(axes, sides, rows, looks, passes[~is_drawn].all(axis=0), 0.55)
    others = f", {plural(int((~is_drawn).sum()), 'other test')}" * (not is_drawn.all())
    axes.set_title(heading + others, size=8.5)


def _is_oblique(view: Sequence[Terms], sums: Sequence[Terms]) -> bool:
    return any(view == [((1, name),) for _, name in terms] for terms in sums)


def _box(axes: Axes, sides: Sequence[Side], tests: Sequence[Condition], colour: str) -> None:
    for (left, right), (bottom, top) in product(*(side.stretches(tests) for side in sides)):
        corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
        for test in tests:
            inner = next(test.tests())
            if not isinstance(inner, Compare | CompareSum) or inner.operator[0] not in "<>":
                continue
            factors = {name: factor for factor, name in _terms(test)}
            normal = [float(side.terms == _terms(test)) for side in sides]
            normal = normal if any(normal) else [factors.get(side.terms[0][1], 0) for side in sides]
            sign = 1 if (inner.operator[0] == "<") != isinstance(test, Not) else -1
            corners = clipped(corners, sign * np.array(normal), sign * float(inner.value))
        if len(corners):
            axes.fill(*corners.T, facecolor=colour + "20", edgecolor=colour, linewidth=1, zorder=1.5)


def clipped(corners: Floats, normal: Floats, limit: float) -> Floats:
    """The part of a convex polygon whose product with `normal` is at most `limit`."""
    excess, kept = (corners * normal).sum(axis=1) - limit, []
    for at in range(len(corners)):
        before, here = excess[at - 1], excess[at]
        if (before > 0) != (here > 0):
            kept.append(corners[at] + (corners[at - 1] - corners[at]) * (here / (here - before)))
        if here <= 0:
            kept.append(corners[at])
    return np.reshape(kept, (-1, 2))


def _points(
    axes: Axes, sides: Sequence[Side], rows: Dataset, looks: Looks, is_lit: Flags, scale: float
) -> None:
    x, y = (side.places for side in sides)
    size = scale * min(20, max(5, 400 / len(rows) ** 0.5))
    style: dict[str, Any] = {"linewidths": 0, "rasterized": len(rows) > 500}
    axes.scatter(x[~is_lit], y[~is_lit], 0.7 * size, FAINT, alpha=0.6, **style)
    classes = rows.classes("plot").to_list()
    # Classes that share their looks are drawn at once, and the rarer lie on top.
    kinds = [looks[each] for each in classes]
    for (colour, marker), _ in Counter(kinds).most_common():
        here = is_lit & np.array([each == (colour, marker) for each in kinds])
        axes.scatter(x[here], y[here], size, colour, marker=marker, alpha=0.85, zorder=2, **style)
    axes.set(xlim=(sides[0].low, sides[0].high), ylim=(sides[1].low, sides[1].high))
    for side, axis in zip(sides, (axes.xaxis, axes.yaxis), strict=True):
        axis.set_label_text(drawing.wrapped(sum_text(side.terms, str), int(20 + 26 * scale), 3), size=8)
        _mark(axis, side, is_level=axis is axes.xaxis)


def _mark(axis: Any, side: Side, is_level: bool) -> None:
    if side.values is not None:
        names = ["missing" if each is None else label(each, 14) for each in side.values.to_list()]
        step = -(-len(names) // MOST_NAMES)
        is_tight = is_level and len(names) * max(map(len, names)) > 36
        turn = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_tight else {}
        axis.set_ticks(range(len(names))[::step], names[::step], size=7, **turn)
        return
    axis.get_major_locator().set_params(nbins=6, steps=[1, 2, 5, 10])
    if side.lane is not None:
        start = 2 * side.lane - side.low
        ticks = [each for each in axis.get_ticklocs() if 2 * start - side.lane < each <= side.high]
        axis.set_ticks([side.lane, *ticks], ["?", *(f"{each:.10g}" for each in ticks)])
        (axis.axes.axvline if is_level else axis.axes.axhline)(start, color=FAINT, linewidth=0.6, zorder=0)
