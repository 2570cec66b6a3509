"""Closed patterns straight from their definitions, on sets of row numbers."""

import random
from fractions import Fraction
from itertools import combinations

import numpy as np

from ladlang.values import Column, Dataset


def random_table(seed, most_rows=12):
    """Items, words and numbers, with missing cells and a label."""
    draw = random.Random(seed)
    rows = draw.randint(1, most_rows)
    columns = []
    for at in range(draw.randint(1, 5)):
        gaps = [None] * draw.randint(0, 1)
        kind, name = draw.choice(["item", "word", "number"]), draw.choice([f"c{at}", f"c {at}"])
        if kind == "item":
            columns.append(Column.of_flags(name, np.array([draw.random() < 0.7 for _ in range(rows)]), True))
        elif kind == "word":
            columns.append(Column.of_values(name, draw.choices(["a", "a", 'b"', "c", *gaps], k=rows)))
        else:
            columns.append(Column(name, np.array(draw.choices([-1, 0.1, 2, 2, 7, *gaps], k=rows), float)))
    return Dataset.of([*columns, Column.of_values("class", ["p", *draw.choices("pq", k=rows - 1)])], "class")


def attributes_of(dataset):
    found = []
    for column in dataset.features:
        cells = {row: cell for row, cell in enumerate(column.to_list()) if cell is not None}
        for value in {True} if column.is_item else set(cells.values()):
            if column.is_numeric:
                found.append({row for row, cell in cells.items() if cell >= value})
                found.append({row for row, cell in cells.items() if cell <= value})
            else:
                found.append({row for row, cell in cells.items() if cell == value})
    return found


def extents_of(attributes, rows):
    extents = {frozenset(range(rows))}
    for attribute in attributes:
        extents |= {each & attribute for each in extents}
    return extents - {frozenset()}


def delta(extent, attributes):
    return min([len(extent), *(len(extent - each) for each in attributes if not extent <= each)])


def robustness(extent, attributes, alpha=Fraction(1, 2)):
    outside = [each for each in attributes if not extent <= each]
    return float(
        sum(
            alpha**size * (1 - alpha) ** (len(extent) - size)
            for size in range(1, len(extent) + 1)
            for kept in combinations(extent, size)
            if not any(each.issuperset(kept) for each in outside)
        )
    )


def listed(result, dataset):
    """Each pattern's measure, by the rows that its condition selects."""
    found = {}
    for item in result.patterns:
        extent = frozenset(np.flatnonzero(item["pattern"].holds(dataset)).tolist())
        assert len(extent) == item["support"] and extent not in found
        found[extent] = item["measure"]
    assert list(found.values()) == sorted(found.values(), reverse=True)
    return found


def run(session, program, **values):
    session.values.update(values)
    return session.run(program)
