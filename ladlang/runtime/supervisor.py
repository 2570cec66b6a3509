"""Holds any work to its deadline and to Ctrl-C, even work that never looks at the clock."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeVar

from ladlang.control import Context, Stopped

T = TypeVar("T")

POLL_SECONDS = 0.02


class Progress(Protocol):
    """Told several times a second how the running query is doing."""

    def update(self, query: str, seconds: float, figures: Mapping[str, object]) -> None: ...

    def clear(self) -> None: ...


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a query. `result` is its best answer so far, if it had one."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result


class Supervisor:
    def __init__(self, query: str, context: Context, progress: Progress | None) -> None:
        self.query = query
        self.context = context
        self.progress = progress
        self.started = time.monotonic()
        self.interrupted = False
        self._stopped_at = math.inf

    def run(self, work: Callable[[], T], patience: float) -> T:
        """Do the work on its own thread. `patience` seconds after a stop, leave it and raise `Stopped`."""
        outcome: list[Callable[[], T]] = []
        done = threading.Event()

        def attempt() -> None:
            try:
                value = work()
                outcome.append(lambda: value)
            except BaseException as error:
                outcome.append(_raiser(error))
            done.set()

        threading.Thread(target=attempt, name=f"ladlang {self.query}", daemon=True).start()
        try:
            while not self._wait(done):
                if self.context.stopped:
                    self._stopped_at = min(self._stopped_at, self.context.deadline, time.monotonic())
                if time.monotonic() > self._stopped_at + patience:
                    raise Stopped
        finally:
            if self.progress:
                self.progress.clear()
        return outcome.pop()()

    def _wait(self, done: threading.Event) -> bool:
        try:
            if done.wait(POLL_SECONDS):
                return True
            if self.progress:
                self.progress.update(self.query, time.monotonic() - self.started, dict(self.context.figures))
        except KeyboardInterrupt:
            self.context.cancel()
            self.interrupted = True
        return False


def _raiser(error: BaseException) -> Callable[[], Any]:
    def again() -> Any:
        raise error

    return again
