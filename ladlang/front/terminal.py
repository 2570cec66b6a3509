"""Standard error: the live progress line, warnings and errors."""

import logging
import os
import shutil
import sys
from collections.abc import Mapping

from ladlang.values import LadError
from ladlang.values.text import printable

QUIET_SECONDS = 0.5
ERASE_LINE = "\r\x1b[K"


def is_terminal() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


class ProgressLine:
    """One line that rewrites itself, once a query has taken long enough to wonder about."""

    def __init__(self) -> None:
        self._shown = ""

    def update(self, query: str, seconds: float, figures: Mapping[str, object]) -> None:
        parts = [f"{name} {value:,}" if type(value) is int else f"{name} {value}" for name, value in figures.items()]
        line = "  ".join([query, f"{seconds:.1f} s", *parts])[: shutil.get_terminal_size().columns - 1]
        if seconds >= QUIET_SECONDS and line != self._shown:
            self._shown = line
            print(ERASE_LINE + line, end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._shown:
            self._shown = ""
            print(ERASE_LINE, end="", file=sys.stderr, flush=True)


class Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(ERASE_LINE * is_terminal() + "note: " + printable(record.getMessage()), file=sys.stderr)


def report(error: LadError) -> None:
    if os.environ.get("LADLANG_DEBUG"):
        sys.excepthook(type(error), error, error.__traceback__)
    colour = is_terminal() and not os.environ.get("NO_COLOR")
    for line in map(printable, str(error).split("\n")):
        loud = colour and (line.startswith("error:") or line.endswith("^"))
        print(f"\x1b[1;31m{line}\x1b[0m" if loud else line, file=sys.stderr)
