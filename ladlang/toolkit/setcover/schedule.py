"""Which methods work on a part, and when."""

import contextlib
import time
from collections.abc import Callable

from ladlang.control import Context, Stopped
from ladlang.control.race import POLL_SECONDS, Method, Race
from ladlang.toolkit.setcover import exhaustive
from ladlang.toolkit.setcover.gradient import lagrangian_bound
from ladlang.toolkit.setcover.local_search import WORK_PER_SLICE, LocalSearch
from ladlang.toolkit.setcover.parts import Part
from ladlang.toolkit.setcover.program import solve_part
from ladlang.values import LadError
from ladlang.values.arrays import Ints

QUICK_EXHAUSTIVE_STEPS = 100_000
QUICK_WORK_PER_ENTRY = 300
QUICK_WORK = 20_000_000
BOUND_STEPS = 200
LARGE_ENTRIES = 40_000
MOST_RELAXED_ENTRIES = 1_000_000
MOST_PROGRAM_ENTRIES = 2_000_000
SOLVER_DELAY_SECONDS = 60


class Effort:
    """The methods at work on one part."""

    def __init__(self, part: Part, start: Ints, seed: int) -> None:
        self.part, self._start, self._seed = part, start, seed
        self._entries = len(part.problem.columns)
        self._exhaustive: exhaustive.Exhaustive | None = None
        self._local: LocalSearch
        self.is_hard = False

    def open(self, prove: bool) -> None:
        """Spend a small, fixed effort, which closes most parts."""
        part = self.part
        with contextlib.suppress(Stopped):
            part.context.check()
            if exhaustive.suits(part.problem):
                self._exhaustive = exhaustive.Exhaustive(part)
                self._exhaustive.advance(QUICK_EXHAUSTIVE_STEPS + self._entries)
                part.context.check()
            self._local = LocalSearch(part, self._seed, self._start)
            self._local.advance(min(QUICK_WORK_PER_ENTRY * self._entries, QUICK_WORK + 50 * self._entries))
            if not prove or self._entries > LARGE_ENTRIES:
                lagrangian_bound(part, min(BOUND_STEPS, 8 + QUICK_WORK // self._entries))

    def prove(self, race: Race) -> Method:
        """Work alone, and so repeatably, through the root of the tree. After that the methods race."""
        from ladlang.toolkit.setcover.branching import Tree

        is_large = self._entries > LARGE_ENTRIES
        if is_large:
            self._enter_searches(race)
            yield 1
        elif self._exhaustive:
            self._exhaustive.advance(exhaustive.STEPS_PER_SLICE)
        if self._entries > MOST_RELAXED_ENTRIES:
            self.is_hard = True
            lagrangian_bound(self.part, 10 * BOUND_STEPS)
            return
        self.part.context.check()
        tree = Tree(self.part, self._seed)
        yield from tree.solve_root()
        self.is_hard = True
        if not is_large:
            self._enter_searches(race)
        for stream in range(race.context.jobs):
            race.enter(tree.explore(stream))

    def _enter_searches(self, race: Race) -> None:
        race.enter(self._search_locally())
        if self._exhaustive:
            race.enter(self._search_exhaustively(self._exhaustive))

    def _search_locally(self) -> Method:
        while True:
            self._local.advance(WORK_PER_SLICE)
            # The wider the gap, the less hope there is of a proof, and the more of a better cover.
            yield max(1, self.part.gap) ** 2 / 100

    def _search_exhaustively(self, search: exhaustive.Exhaustive) -> Method:
        while True:
            search.advance(exhaustive.STEPS_PER_SLICE)
            yield 3


def prove_all(context: Context, efforts: list[Effort], solver: str, is_won: Callable[[], bool]) -> None:
    """Race on all cores until `is_won` or a stop."""
    race = Race(context)
    for effort in efforts:
        race.enter(effort.prove(race))
    # Our own tree is the faster on the cores that we know, so HiGHS waits unless there are cores to spare.
    joins_at = time.monotonic() + (SOLVER_DELAY_SECONDS if solver == "highs" and context.jobs <= 2 else 0)
    race.beside(lambda: _ask_solver(efforts, solver, joins_at))
    race.run(is_won)


def _ask_solver(efforts: list[Effort], solver: str, joins_at: float) -> None:
    for effort in efforts:
        part = effort.part
        while not part.context.stopped and not (effort.is_hard and time.monotonic() >= joins_at):
            time.sleep(POLL_SECONDS)
        if not part.context.stopped and len(part.problem.columns) <= MOST_PROGRAM_ENTRIES:
            with contextlib.suppress(LadError):  # The other methods go on without a solver that failed.
                solve_part(part.context, part, solver, part.cover)
