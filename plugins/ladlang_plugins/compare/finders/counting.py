"""A pattern with k gaps lies inside a set of strings exactly when it covers 2^k of them."""

import numpy as np

from ladlang.control import Context
from ladlang.toolkit.strings import strings_of
from ladlang.values import PatternSet
from ladlang_plugins.compare.pairs import common, meeting
from ladlang_plugins.compare.questions import Question


def declines(
    left: PatternSet | None = None, right: PatternSet | None = None, patterns: PatternSet | None = None
) -> str | None:
    has_gaps = all(each.gaps.any() for each in (left, right, patterns) if each is not None)
    return "it needs a side without gaps" if has_gaps else None


def find(context: Context, question: Question) -> str | None:
    for candidates in common(context, question.inside):
        search = _unfilled if candidates.gaps.any() else _unmatched
        if string := search(context, candidates, question.outside):
            return string
    return None


def _unmatched(context: Context, strings: PatternSet, patterns: PatternSet) -> str | None:
    for some, meets in meeting(context, strings, patterns):
        if unmatched := some.take(~meets.any(axis=1)):
            return str(unmatched.first)
    return None


def _unfilled(context: Context, patterns: PatternSet, outside: PatternSet) -> str | None:
    strings = strings_of(context, outside)
    for some, meets in meeting(context, patterns, strings):
        for at in np.flatnonzero(meets.sum(axis=1) < 1 << np.minimum(some.gaps, 62)):
            return _absent(some[at], strings.take(meets[at]))
    return None


def _absent(pattern: str, strings: PatternSet) -> str:
    """A string that the pattern covers and the set lacks: each gap takes the side that has fewer."""
    symbols, chosen = strings.symbols(), list(pattern)
    for position in (at for at, symbol in enumerate(pattern) if symbol == "-"):
        chosen[position] = "01"[int(2 * (symbols[:, position] == ord("1")).sum() < len(symbols))]
        symbols = symbols[symbols[:, position] == ord(chosen[position])]
    return "".join(chosen)
