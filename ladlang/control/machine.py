"""What a session lends to its queries: threads, solver workers and memory."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from ladlang.control.workers import Workers

T = TypeVar("T")
R = TypeVar("R")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Machine:
    """Each resource starts on first use, so a small program pays for none."""

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs = jobs or usable_cores()

    @cached_property
    def executor(self) -> "Executor":
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(self.jobs, thread_name_prefix="ladlang")

    @cached_property
    def workers(self) -> "Workers":
        from ladlang.control.workers import Workers

        return Workers()

    @property
    def memory(self) -> int:
        """The bytes that a result may take: a third of what is free, since building one copies it."""
        import psutil

        free = psutil.virtual_memory().available
        if hasattr(psutil, "RLIMIT_AS"):
            process = psutil.Process()
            limit, _ = process.rlimit(psutil.RLIMIT_AS)
            if limit != psutil.RLIM_INFINITY:
                free = min(free, limit - process.memory_info().vms)
        return int(free) // 3

    def spread(self, context: Any, function: Callable[[Any, T], R], items: Sequence[T]) -> list[R]:
        """Whole queries get threads of their own: on the executor's they would starve their own slices."""
        from concurrent.futures import ThreadPoolExecutor

        shared = context.child()
        with ThreadPoolExecutor(self.jobs) as threads:
            try:
                return list(threads.map(lambda item: function(shared.child(), item), items))
            finally:
                shared.cancel()

    def close(self) -> None:
        if "workers" in vars(self):
            vars(self).pop("workers").close()
        if "executor" in vars(self):
            vars(self).pop("executor").shutdown(wait=False, cancel_futures=True)
