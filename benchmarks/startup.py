"""Whole processes on a small program, and the first run that must compile."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import DATA, LAD, Row, environment, process
from ladlang import Session

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "cover.lad"


def rows(session: Session) -> Iterator[Row]:
    for command, limit in (("run", 0.5), ("check", 0.25)):
        seconds = min(process([*LAD, command, EXAMPLE])[0] for _ in range(5))
        yield Row(f"`lad {command}`, small example, whole process", seconds, limit=limit)
    program = f'cover (load "{(DATA / "pla" / "alu4.pla").as_posix()}")'
    with tempfile.TemporaryDirectory() as cache:
        command, empty_cache = [*LAD, "run", "-c", program], environment(NUMBA_CACHE_DIR=cache)
        yield Row("`cover` alu4, first run, compiling", process(command, env=empty_cache)[0], limit=15)
        peer, _ = process(["espresso", "-Dexact", DATA / "pla" / "alu4.pla"])
        yield Row(
            "`cover` alu4, whole process", process(command, env=empty_cache)[0], "espresso -Dexact", peer
        )
