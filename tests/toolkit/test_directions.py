from dataclasses import replace

import numpy as np
import pytest

from ladlang.control import Stopped
from ladlang.toolkit.directions import find_directions
from ladlang.toolkit.distinct import distinct_sample
from ladlang.values import Column, Dataset


def table(cells, classes):
    columns = [Column(f"x{at}", each) for at, each in enumerate(cells)]
    return Dataset.of([*columns, Column.of_numbers("class", classes.astype(int))], label="class")


def slope(terms, first, second):
    factors = {name: factor for factor, name in terms}
    assert set(factors) == {first, second}
    return factors[second] / factors[first]


def test_a_border_is_found_among_noise_in_the_units_of_the_table(context):
    cells = np.random.default_rng(0).random((8, 20_000))
    cells[5] *= 1000
    best = find_directions(context, table(cells, cells[2] - 0.002 * cells[5] > -0.5), 3)[0]
    assert slope(best, "x2", "x5") == pytest.approx(-0.002, rel=0.02)


def test_a_class_between_others_is_found_by_its_shape(context):
    cells = np.random.default_rng(1).random((4, 2000))
    best = find_directions(context, table(cells, np.abs(cells[0] - cells[3]) < 0.2), 2)[0]
    assert slope(best, "x0", "x3") == pytest.approx(-1, rel=0.05)


def test_directions_are_few_sparse_and_short(context):
    cells = np.random.default_rng(2).normal(size=(9, 600))
    found = find_directions(context, table(cells, np.digitize(cells.sum(axis=0), [-1, 1])), 3)
    assert len(set(found)) == len(found) == 3
    for terms in found:
        assert 2 <= len(terms) <= 4 and terms[0][0] == 1
        assert all(factor == float(f"{factor:.3g}") != 0 for factor, _ in terms)


def test_nothing_is_offered_where_a_column_does_as_well(context):
    cells = np.random.default_rng(3).random((3, 300))
    assert find_directions(context, table(cells, cells[1] > 0.4), 4) == []
    assert find_directions(context, table(cells, cells[1] > 2), 4) == []
    assert find_directions(context, table(cells[:1], cells[1] > 0.4), 4) == []


@pytest.mark.filterwarnings("error")
def test_missing_infinite_and_constant_cells(context):
    cells = np.random.default_rng(4).random((6, 1500))
    classes = cells[0] + cells[1] > 1
    cells[0, :40], cells[1, 40:45], cells[2], cells[3], cells[4, :9] = np.nan, np.inf, 7, np.nan, 1e308
    assert slope(find_directions(context, table(cells, classes), 2)[0], "x0", "x1") == pytest.approx(1, rel=0.15)


def test_weights_are_repeated_rows_in_any_order(context):
    random = np.random.default_rng(5)
    cells, weights = random.normal(size=(5, 6000)), random.integers(4, size=6000)
    data = table(cells, cells[0] * cells[1] + cells[2] > cells[3])
    repeated = data.take(random.permutation(np.repeat(np.arange(6000), weights)))
    found = find_directions(context, replace(data, weights=weights.astype(float)), 4)
    assert found and found == find_directions(context, repeated, 4)


def test_a_sample_keeps_rare_classes_and_the_mass_of_each(context):
    data = table(np.random.default_rng(6).random((2, 5000)), np.arange(5000) < 7)
    label = data.classes("a test")
    rows, weights = distinct_sample(context, data, [label, *data.features], 200)
    assert len(rows) < 220 and label.cells[rows].sum() == 7
    assert np.bincount(label.cells[rows], weights) == pytest.approx([4993, 7])


def test_a_sample_keeps_a_row_with_many_copies(context):
    cells = np.random.default_rng(8).random((2, 6000))
    cells[:, :3000] = 0
    data = table(cells, cells[0] > 0.5)
    rows, weights = distinct_sample(context, data, [data.classes("a test"), *data.features], 100)
    assert weights[rows < 3000].tolist() == [3000] and weights.sum() == pytest.approx(6000)


def test_a_stop_ends_the_search(context):
    cells = np.random.default_rng(7).random((2, 100))
    context.cancel()
    with pytest.raises(Stopped):
        find_directions(context, table(cells, cells[0] > cells[1]), 1)
