"""Whole processes on a small program, and the first run that must compile."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pexpect

from benchmarks.harness import DATA, LAD, Row, environment, process, warm
from ladlang import Session
from ladlang.front.completion import Completer
from ladlang.plugin.types import DATASET

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "cover.lad"


def rows(session: Session) -> Iterator[Row]:
    for command, limit in (("run", 0.5), ("check", 0.25)):
        seconds = min(process([*LAD, command, EXAMPLE])[0] for _ in range(5))
        yield Row(f"`lad {command}`, small example, whole process", seconds, limit=limit)
    yield from _shell(session)
    program = f'cover (load "{(DATA / "pla" / "alu4.pla").as_posix()}")'
    with tempfile.TemporaryDirectory() as cache:
        command, empty_cache = [*LAD, "run", "-c", program], environment(NUMBA_CACHE_DIR=cache)
        yield Row("`cover` alu4, first run, compiling", process(command, env=empty_cache)[0], limit=15)
        peer, _ = process(["espresso", "-Dexact", DATA / "pla" / "alu4.pla"])
        yield Row("`cover` alu4, whole process", process(command, env=empty_cache)[0], "espresso -Dexact", peer)


def _shell(session: Session) -> Iterator[Row]:
    times = []
    for _ in range(5):
        started = time.perf_counter()
        with pexpect.spawn(LAD[0], LAD[1:], env=environment(TERM="xterm")) as terminal:
            terminal.expect("lad>")
            times.append(time.perf_counter() - started)
    yield Row("The shell's prompt", min(times), limit=0.4)
    values = {"D": session.query("random_table", rows=10_000, columns=1000)}
    suggest = Completer(session.catalog, {"D": DATASET}, values, Path()).suggestions
    slowest = max(warm(partial(suggest, typed))[0] for typed in ("co", "cover D with ", "D where a", 'load "'))
    yield Row("Completion, with 1,000 columns", slowest, limit=0.05)
