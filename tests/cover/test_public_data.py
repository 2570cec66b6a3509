"""The known answers for the public PLA files. The benchmark proves the minima that take longer."""

import csv

import pytest

SLOW_PROOFS = {"ex5.pla", "max1024.pla", "misex3.pla", "n15_p0.5_m10000.pla"}
SLOW_FIRST_OUTPUTS = {"ex1010.pla", "test3.pla", "n15_p0.5_m10000.pla"}


@pytest.fixture(scope="module")
def expected(shared):
    with (shared / "expected" / "cover.csv").open() as table:
        return [(shared / "data" / row["file"], row) for row in csv.DictReader(table)]


def test_first_outputs(session, expected):
    for path, row in expected:
        if not row["output0_primes"]:
            continue
        patterns = session.query("load", str(path), output=0)
        assert session.query("compatible", patterns, maximal=True).count == int(row["output0_primes"]), path
        if row["compatible"]:
            assert session.query("compatible", patterns).count == int(row["compatible"]), path
        if path.name not in SLOW_FIRST_OUTPUTS:
            found = session.query("cover", patterns)
            assert (found.status, found.size) == ("exact", int(row["output0_minimum"])), path


def test_all_outputs_together(session, expected):
    for path, row in expected:
        if row["minimum"] and row["outputs"] != "1" and path.name not in SLOW_PROOFS:
            found = session.query("cover", session.query("load", str(path)))
            assert (found.status, found.size) == ("exact", int(row["minimum"])), path
