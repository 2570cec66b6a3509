"""How late `within` ends each algorithm on an input that it cannot finish."""

from collections.abc import Iterator

from benchmarks.harness import Row, timed
from ladlang import LadError, Session

WITHIN = 1.0
INPUTS = """
    let strings = random_strings with width = 20, count = 500000
    let some_strings = random_strings with width = 15, count = 16000
    let gappy = random_patterns with width = 60, count = 3000, gaps = 45
    let clauses = random_patterns with width = 600, count = 2580, gaps = 597
    let small_gaps = random_patterns with width = 60, count = 60000, gaps = 8
    let wide = random_table with rows = 100, columns = 100
    let narrow = random_table with rows = 3000, columns = 24
    let tall = random_table with rows = 300000, columns = 30, values = 50, classes = 2
    let dense = random_table with rows = 20000, columns = 60, values = 3, classes = 4
    let model = rules dense with price = 0.5 within 3s
    let other = rules (dense where a1 > 0) with price = 0.5 within 3s
"""
CASES = {
    "cover": ["some_strings", "gappy", "strings"],
    "compatible": ["strings", "gappy"],
    "bounds": ["strings", "gappy"],
    "equiv": ["clauses, (clauses | (diagonal with width = 600))", "small_gaps, small_gaps", "strings, strings"],
    "disjoint": ["small_gaps, (random_patterns with width = 60, count = 60000, gaps = 8, seed = 1)"],
    "complete": ["clauses"],
    "count": ["clauses"],
    "expand": ["small_gaps"],
    "reducts": ["wide", "narrow", "tall"],
    "discernibility": ["tall"],
    "sofia": ["dense with min_measure = 1", "tall with limit = 100000", 'dense with measure = "stability"'],
    "fsp": ["dense with min_count = 3", "tall with min_count = 5, representative = true"],
    "rules": ["tall with price = 0.01", "dense with pure = true"],
    "regularities": ["dense", "dense with type = 2"],
    "validate": ["model"],
    "equiv/rules": ["model, other"],
    "cover/rules": ["model"],
}


def rows(session: Session) -> Iterator[Row]:
    session.run(INPUTS)
    lateness = {}
    for key, cases in CASES.items():
        for algorithm in session.catalog.algorithms(key):
            for case in cases:
                statement = f"{session.catalog.query(key).name} {case} using {algorithm.name}"
                try:
                    seconds, _ = timed(lambda text=statement: session.run(f"{text} within {WITHIN}s"))
                except LadError:
                    continue  # It declined or refused this input.
                lateness[statement] = seconds - WITHIN
    session.values.clear()
    for statement in sorted(lateness, key=lateness.__getitem__, reverse=True)[:3]:
        yield Row(
            f"Lateness of `{statement[:70]}`",
            lateness[statement],
            limit=1,
            remark=f"among the worst of {len(lateness)} stops",
        )
