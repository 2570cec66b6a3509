import random

import networkx as nx
import pytest

from ladlang import PatternSet
from ladlang_plugins.cover import bounds
from tests.cover.brute import PAPER, random_case
from tests.oracles import random_patterns, spread


def test_the_papers_example(session):
    found = session.query("bounds", PAPER)
    assert 1 < found.lower <= found.upper == 6


def test_the_bounds_enclose_the_minimum(session):
    for seed in range(120):
        case = random_case(seed)
        found = session.query("bounds", case.patterns, **case.options)
        assert min(1, case.minimum) <= found.lower <= case.minimum <= found.upper <= len(case.patterns)


@pytest.mark.parametrize("width", [6, 150])
def test_upper_is_the_edge_cover_with_isolated_strings(session, monkeypatch, width):
    rng = random.Random(width)
    for count in range(1, 40, 4):
        strings = spread(random_patterns(rng, 6, count, 0), width)
        graph = nx.Graph((a, b) for a in strings for b in strings if (int(a, 2) ^ int(b, 2)).bit_count() == 1)
        edge_cover = len(strings) - len(nx.max_weight_matching(graph))
        assert session.query("bounds", strings).upper == edge_cover
        with monkeypatch.context() as patch:
            patch.setattr(bounds, "MOST_STRINGS", 0)
            assert edge_cover <= session.query("bounds", strings).upper <= (edge_cover + len(strings)) / 2


def test_sets_too_large_to_expand(session):
    found = session.query("bounds", ["1" + "-" * 99, "-1" + "-" * 98, "11" + "-" * 98])
    assert (found.status, found.lower, found.upper) == ("heuristic", 2, 3)


def test_the_empty_set(session):
    found = session.query("bounds", PatternSet.empty())
    assert (found.status, found.lower, found.upper) == ("exact", 0, 0)


def test_lone_strings_count_in_both_bounds(session):
    strings = random_patterns(random.Random(0), 100, 1000, 0).joined(PatternSet.of(["0" * 100, "0" * 99 + "1"]))
    found = session.query("bounds", strings)
    assert (found.status, found.lower, found.upper) == ("exact", 1001, 1001)
