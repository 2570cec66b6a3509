"""The values that programs handle."""

from ladlang.values.diagnostic import AssertionFailed, Diagnostic, LadError, Source, Span, suggest
from ladlang.values.patterns import PatternSet, aligned
from ladlang.values.result import Duration, Record, Result, Status

__all__ = [
    "AssertionFailed",
    "Diagnostic",
    "Duration",
    "LadError",
    "PatternSet",
    "Record",
    "Result",
    "Source",
    "Span",
    "Status",
    "aligned",
    "suggest",
]
