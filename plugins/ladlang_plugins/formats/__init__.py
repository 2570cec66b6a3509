"""Files of patterns."""

from ladlang.plugin import Format, Option, hookimpl
from ladlang.plugin.types import COUNT, PATTERNS, TEXT


@hookimpl
def ladlang_formats() -> list[Format]:
    return [
        Format(
            "pla",
            [".pla"],
            "a Berkeley PLA, as Espresso and ABC use",
            loads=PATTERNS,
            read=f"{__name__}.pla:read",
            saves=PATTERNS,
            write=f"{__name__}.pla:write",
            options=[Option("output", COUNT | TEXT, None, "one output of a PLA, by name or by index from 0")],
        ),
        Format(
            "txt",
            [".txt"],
            "a pattern on each line",
            loads=PATTERNS,
            read=f"{__name__}.pattern_list:read",
            saves=PATTERNS,
            write=f"{__name__}.pattern_list:write",
        ),
    ]
