"""Frequent similar patterns: speed beside STreeDC-Miner, and Table 2 of the PSO-FSPMiner paper.

`python -m benchmarks.fsp` prints the table in full.
"""

import csv
import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.harness import DATA, SHARED, Row, lad_process, process, timed, warm
from ladlang import Session
from ladlang.values import Column, Dataset, Result

PEER, PEER_PACKAGE = "STreeDC-Miner", "dsoodion.frequentSimilarPatternMining"
LISTED = [
    ("ilpd_579", ["Gender", "Selector"], 0.02, 20),
    ("algerian", ["day", "month", "year"], 0.04, 2),
    ("tic_tac_toe", [], 0.002, 2),
]


def rows(session: Session) -> Iterator[Row]:
    for case in LISTED:
        yield from _listing(session, *case)
    ilpd = session.query("load", DATA / "tables/ilpd_579.csv", nominal=["Gender", "Selector"])
    seconds, swarm = warm(lambda: session.query("fsp", ilpd, min_freq=0.02, representative=True, using="pso"))
    yield Row("fsp ilpd_579, swarm of 100 × 100", seconds, limit=0.25, remark=f"{swarm.count:,} kept")
    yield _large(session)
    seconds, settings = timed(lambda: list(_table_two(session)))
    yield Row("fsp Table 2, 50 settings", seconds, remark=_verdict(settings))


def _listing(session: Session, name: str, nominal: list[str], share: float, ratio: int) -> Iterator[Row]:
    path = DATA / f"tables/{name}.csv"
    table = session.query("load", path, nominal=nominal)
    seconds, found = warm(lambda: session.query("fsp", table, min_freq=share))
    with tempfile.TemporaryDirectory() as folder:
        whole, own, count = _streedc(table, share, Path(folder))
        remark = f"{found.count:,} patterns" + (f"; the peer, in 32-bit floats, {count:,}" if count else "")
        yield Row(f"fsp {name} at {share}, warm", seconds, PEER, own, ratio, remark=remark)
        query = f'fsp (load "{path}" with nominal = {json.dumps(nominal)}) with min_freq = {share}'
        ours, _, _ = lad_process(f'let R = {query}\nsave R to "{folder}/patterns.csv"')
        yield Row(f"fsp {name} at {share}, whole process, saved", ours, PEER, whole)


def _streedc(table: Dataset, share: float, folder: Path) -> tuple[float | None, float | None, int | None]:
    """The peer's whole time, the mining time that it reports, and its number of patterns."""
    compare = f"{PEER_PACKAGE}.similarityFunctions"
    described = [f"{compare}.BooleanProductSimilarityFunction 1"]
    for at, column in enumerate(table.features):
        kind, criterion = "Categorical", "IdentityComparationCriteria"
        if column.is_numeric:
            kind, criterion = "Float", f"NeighborhoodComparationCriteria {0.05 * np.ptp(column.numbers())}"
        described.append(f"c{at} {PEER_PACKAGE}.features.{kind}Feature {compare}.{criterion}")
    cells = zip(*(each.to_list() if each.is_numeric else each.cells for each in table.features), strict=True)
    (folder / "names").write_text("\n".join(described) + "\n")
    (folder / "data").write_text("".join("\t".join(map(str, row)) + "\n" for row in cells))
    whole, _ = process(["streedc-miner", f"{folder}/", "data", "names", "out", share, -1, -1], timeout=120)
    if whole is None:
        return None, None, None
    report = next(folder.glob("*STreeDCMiner*")).read_text()
    clock = re.findall(r"(\d+)h (\d+)m (\d+)s (\d+)ms", report)[0]
    count = re.findall(r"(?im)^.*(?:patterns|subdescriptions)\W+(\d+)", report)
    return whole, float(np.dot(list(map(int, clock)), [3600, 60, 1, 0.001])), int(count[0]) if count else None


def _large(session: Session, count: int = 100_000) -> Row:
    """Six hidden clusters shape eight normal columns, four skewed ones and eight nominal ones."""
    random = np.random.default_rng(0)
    cluster = random.integers(6, size=count)
    numbers = random.normal(size=(12, 6))[:, cluster] + random.normal(scale=0.6, size=(12, count))
    numbers[8:] = np.exp(numbers[8:])
    usual = random.integers(4, size=(8, 6))[:, cluster]
    names = np.where(random.random(usual.shape) < 0.7, usual, random.integers(6, size=usual.shape))
    columns = [Column.of_numbers(f"x{at}", each.round(4)) for at, each in enumerate(numbers)]
    columns += [Column.of_codes(f"n{at}", each, "abcdef") for at, each in enumerate(names)]
    with tempfile.TemporaryDirectory() as folder:
        session.save(Dataset.of(columns), f"{folder}/large.csv")
        seconds, peak, output = lad_process(
            f'fsp (load "{folder}/large.csv") with min_freq = 0.05, representative = true, limit = 100'
        )
    remark = "; ".join([f"{peak:,.0f} MB of 1,000", *json.loads(output).get("notes", [])])
    return Row("fsp 100,000 × 20, 100 kept, whole process", seconds, limit=30, remark=remark)


@dataclass
class Setting:
    """A line of Table 2: the `quality` of the swarm, and of the default at its size and at half of it."""

    name: str
    paper: list[str]
    swarm: Result
    half: Result
    same: Result

    def __str__(self) -> str:
        cells = [
            self.name,
            f"{self.swarm.total:,}",
            *self.paper,
            *(f"{each.count:,}, {each.represented:.1%}, {each.accuracy:.1%}" for each in self.subsets),
            f"{self.swarm.floor:.1%}",
        ]
        return "| " + " | ".join(cells) + " |"

    @property
    def subsets(self) -> tuple[Result, ...]:
        return self.swarm, self.half, self.same


def _table_two(session: Session) -> Iterator[Setting]:
    with (SHARED / "expected/fsp.csv").open() as stream:
        cases = [each for each in csv.DictReader(stream) if each["paper_count"]]
    paper = (SHARED / "papers/similar-patterns.txt").read_text()
    printed = re.findall(r"\t([\d,]+)\t(\d+) \(.*?\)\t[\d.]+%\t(\d+%)", paper)
    for case, figures in zip(cases, printed, strict=True):
        query = f"fsp D with {case['options']}, representative = true"
        found = session.run(f"""
            let D = load "{DATA / case["file"]}" with {case["load"]}
            let swarm = quality ({query} using pso)
        """)["swarm"]
        half, same = (
            session.run(f"quality ({query}, limit = {limit})")["_"] for limit in (found.count // 2, found.count)
        )
        name = f"{Path(case['file']).stem} {case['options'].split(',')[0].split()[-1]}"
        yield Setting(name, list(figures), found, half, same)


def _verdict(settings: list[Setting]) -> str:
    swarm, half, same = zip(*(each.subsets for each in settings), strict=True)
    theirs, ours = (1 - mean(each.accuracy for each in subsets) for subsets in (swarm, same))
    floor = mean(each.floor for each in swarm)
    return (
        f"the swarm represents {mean(each.represented for each in swarm):.1%}, and the default with half as many "
        f"{mean(each.represented for each in half):.1%}; errors {theirs:.1%} and, at the swarm's size, {ours:.1%}, "
        f"over a floor of {floor:.1%}: {(theirs - ours) / (theirs - floor):.0%} of the gap closed (target 50%)"
    )


if __name__ == "__main__":
    print("Our subsets read: kept, share represented, accuracy. The paper counts the class as a column.\n")
    print("| Setting | All | Paper: all | Paper: kept | Paper: accuracy | Swarm | Half | Same size | Floor |")
    print("|---" * 9 + "|")
    done = []
    with Session() as opened:
        for setting in _table_two(opened):
            print(setting, flush=True)
            done.append(setting)
    print(f"\nOn average {_verdict(done)}.")
