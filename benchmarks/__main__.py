"""Prints each suite's comparisons as a Markdown table."""

import importlib
import pkgutil
import sys

import benchmarks
from benchmarks.harness import HEADER, SHARED
from ladlang import Session


def main(wanted: list[str]) -> None:
    if not SHARED.is_dir():
        sys.exit("the benchmarks need the public data in ../shared")
    names = [each.name for each in pkgutil.iter_modules(benchmarks.__path__) if each.name != "__main__"]
    modules = {name: importlib.import_module(f"benchmarks.{name}") for name in names}
    suites = {name: module for name, module in modules.items() if hasattr(module, "rows")}
    if unknown := set(wanted) - set(suites):
        sys.exit(f"no suite {', '.join(unknown)}; the suites are {', '.join(suites)}")
    print(HEADER)
    with Session() as session:
        for name in wanted or suites:
            for row in suites[name].rows(session):
                print(row, flush=True)


main(sys.argv[1:])
