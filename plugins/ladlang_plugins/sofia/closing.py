"""Close-by-One over the patterns whose delta reaches a gap.

An attribute that would remove fewer rows than the gap is forced into the intent. That is a closure
operator, so every node of the search is a pattern to list. Children are tried from the last attribute to
the first, which lists intents in lectic order whatever the gap, and lets a child inherit its elder
siblings' failures.
"""

from typing import NamedTuple

from ladlang.control import helper, kernel
from ladlang.toolkit.bitsets import add, copy, has
from ladlang.values.arrays import Indices, Ints, Words
from ladlang_plugins.sofia.extents import narrow, shared

LENGTH, CURSOR, FLOOR = range(3)
OPEN, DEAD = 0, -1
JOINED = -1


class Path(NamedTuple):
    """A row of each array for each depth."""

    extents: Words
    intents: Words
    frames: Ints
    """The length of the row of `outside`, and the range in it of the children still to try."""
    outside: Indices
    """The attributes outside the intent that some row may have; of a narrowing chain, only the first."""
    inside: Indices
    """For each of those, an upper bound on the extent's rows that have it. It is tightened when it matters."""
    blockers: Indices
    """For each, an earlier attribute that it would force in; or `OPEN`, or `DEAD` if too few rows would stay."""


@kernel
def descend(
    attributes: Words,
    successors: Indices,
    target: Words,
    path: Path,
    depth: int,
    by_delta: bool,
    bar: int,
    listed_from: int,
    work: int,
    intents: Words,
    figures: Indices,
) -> tuple[int, int]:
    """List the patterns with `bar <= count < listed_from`, with support and count. Gives their number and the depth."""
    found, gap = 0, bar if by_delta else 1
    while depth >= 0 and work > 0 and found < len(intents) and depth + 1 < len(path.frames):
        frame = path.frames[depth]
        if frame[CURSOR] <= frame[FLOOR]:
            depth -= 1
            continue
        frame[CURSOR] -= 1
        at, blocker = frame[CURSOR], path.blockers[depth, frame[CURSOR]]
        if path.inside[depth, at] < bar or blocker == DEAD or not has(path.intents[depth], int(blocker)):
            continue
        support, blocker, counted = _close(attributes, successors, path, depth, at, gap, bar)
        work -= counted * (len(target) + 16)
        if blocker == OPEN and not by_delta and shared(path.extents[depth + 1], target) < bar:
            blocker = DEAD
        path.blockers[depth, at] = blocker
        if blocker != OPEN:
            continue
        depth += 1
        count = _delta(attributes, path, depth, support) if by_delta else shared(path.extents[depth], target)
        _push(path, depth, at)
        if count < listed_from:
            copy(intents[found], path.intents[depth])
            figures[found, 0], figures[found, 1] = support, count
            found += 1
    return found, depth


@helper
def _close(
    attributes: Words, successors: Indices, path: Path, depth: int, at: int, gap: int, bar: int
) -> tuple[int, int, int]:
    """Build the child one level down. Gives its support, what blocks it, and a measure of the work done."""
    support = shared(path.extents[depth], attributes[path.outside[depth, at]])
    path.inside[depth, at] = support
    if support < bar:
        return support, DEAD, 1
    extent, intent = path.extents[depth + 1], path.intents[depth + 1]
    outside, inside, length = path.outside[depth + 1], path.inside[depth + 1], path.frames[depth, LENGTH]
    _inherit(outside, path.outside[depth], length)
    _inherit(inside, path.inside[depth], length)
    copy(intent, path.intents[depth])
    copy(extent, path.extents[depth])
    narrow(extent, attributes[outside[at]])
    counted, before = 4 + length // 16, -1
    while support != before:
        before = support
        for earlier in range(at - 1, -1, -1):
            if support - inside[earlier] < gap:
                counted += 1
                inside[earlier] = shared(extent, attributes[outside[earlier]])
                if support - inside[earlier] < gap:
                    return support, int(outside[earlier]), counted
        for later in range(length - 1, at - 1, -1):
            while outside[later] != JOINED and support - inside[later] < gap:
                counted += 1
                attribute = outside[later]
                kept = shared(extent, attributes[attribute])
                inside[later] = kept
                if support - kept < gap:
                    if kept < bar:
                        return kept, DEAD, counted
                    if kept < support:
                        narrow(extent, attributes[attribute])
                        support = kept
                    add(intent, int(attribute))
                    outside[later] = successors[attribute]
    return support, OPEN, counted


@helper
def _inherit(child: Indices, parent: Indices, length: int) -> None:
    for at in range(length):
        child[at] = parent[at]


@helper
def _delta(attributes: Words, path: Path, depth: int, support: int) -> int:
    outside, inside, delta = path.outside[depth], path.inside[depth], support
    for at in range(path.frames[depth - 1, LENGTH] - 1, -1, -1):
        if outside[at] != JOINED and support - inside[at] < delta:
            kept = shared(path.extents[depth], attributes[outside[at]])
            inside[at] = kept
            delta = min(delta, support - kept)
    return delta


@helper
def _push(path: Path, depth: int, first_child: int) -> None:
    """Finish the frame, without the attributes that joined or that no row has."""
    outside, inside, frame, length = path.outside[depth], path.inside[depth], path.frames[depth], 0
    for at in range(path.frames[depth - 1, LENGTH]):
        if at == first_child:
            frame[FLOOR] = length
        if outside[at] != JOINED and inside[at] > 0:
            outside[length], inside[length] = outside[at], inside[at]
            path.blockers[depth, length] = path.blockers[depth - 1, at]
            length += 1
    frame[LENGTH], frame[CURSOR] = length, length
