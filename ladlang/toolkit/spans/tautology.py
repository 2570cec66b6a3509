"""Whether patterns cover a region: a search for a string outside them, with backjumping.

A cube is a row of words, those of its zeros and then those of its ones. A literal is a bit of that row.
"""

from typing import NamedTuple

from ladlang.control import helper
from ladlang.control.words import ONE, ZERO, lowest_bit, popcount
from ladlang.toolkit.bitsets import add, bit, has, remove
from ladlang.values.arrays import Ints, Words

COVERED, OPEN, HARD = range(3)
CHOSEN, FLIPPED, PURE = -1, -2, -3
"""Why a literal is on the trail, unless a cube forced it."""


class Trail(NamedTuple):
    """The literals added to the region. `used` marks those that the proof so far depends on."""

    literals: Ints
    reasons: Ints
    sizes: Ints
    used_before: Words
    used: Words
    seen: Words


@helper
def meets(cubes: Words, row: int, region: Words) -> bool:
    half = len(region) >> 1
    for word in range(half):
        if cubes[row, word] & region[half + word] | cubes[row, half + word] & region[word] != ZERO:
            return False
    return True


@helper
def opposite(literal: int, region: Words) -> int:
    half = 32 * len(region)
    return literal + half if literal < half else literal - half


@helper
def push(trail: Trail, height: int, region: Words, literal: int, reason: int) -> int:
    trail.literals[height], trail.reasons[height] = literal, reason
    add(region, literal)
    return height + 1


@helper
def commonest_literal(cubes: Words, members: Ints, size: int, row: int, region: Words) -> int:
    """Of the literals of one cube outside the region, that whose position most members fix."""
    best, most, half = -1, -1, len(region) >> 1
    for word in range(len(region)):
        rest = cubes[row, word] & ~region[word]
        while rest != ZERO:
            index, votes, low = lowest_bit(rest), 0, word if word < half else word - half
            rest &= rest - ONE
            for at in range(0, size, 1 + (size >> 7)):
                votes += (cubes[members[at], low] | cubes[members[at], half + low]) & bit(index) != ZERO
            if votes > most:
                best, most = 64 * word + index, votes
    return best


@helper(inline=False)
def search(cubes: Words, members: Ints, size: int, region: Words, trail: Trail, patience: int) -> tuple[int, int]:
    """Return the verdict on the region and the work done.

    If `OPEN`, the region has shrunk to one that no member meets. Otherwise it is as it was.
    """
    words, used, seen = len(region), trail.used, trail.seen
    height, choices, work = 0, 0, 0
    while True:
        # Keep the members that still meet the region. One with a single literal left forces its opposite.
        kept, container, shortest, fewest, before = 0, -1, -1, 1 << 30, height
        for word in range(words):
            seen[word] = ZERO
        for at in range(size):
            row = members[at]
            work += words
            if not meets(cubes, row, region):
                continue
            left, last = 0, 0
            for word in range(words):
                rest = cubes[row, word] & ~region[word]
                seen[word] |= rest
                left += popcount(rest)
                last = word if rest != ZERO else last
            if left == 0:
                container = row
                break
            if left == 1:
                literal = 64 * last + lowest_bit(cubes[row, last] & ~region[last])
                height = push(trail, height, region, opposite(literal, region), row)
                continue
            members[at], members[kept] = members[kept], row
            kept += 1
            if left < fewest:
                shortest, fewest = row, left
        if container < 0 and kept == 0:
            return OPEN, work
        if container < 0 and work < patience:
            size, forced = kept, height > before
            for word in range(0 if forced else words):
                one_sided = seen[word] & ~seen[opposite(64 * word, region) >> 6]
                while one_sided != ZERO:
                    height = push(trail, height, region, opposite(64 * word + lowest_bit(one_sided), region), PURE)
                    one_sided &= one_sided - ONE
            if height == before:
                trail.sizes[choices] = size
                choices += 1
                height = push(trail, height, region, commonest_literal(cubes, members, size, shortest, region), CHOSEN)
            continue
        # Undo the trail up to a choice that the proof depends on, and try its other side.
        for word in range(words):
            used[word] = cubes[container, word] if container >= 0 else ZERO
        while True:
            if height == 0:
                return (COVERED if container >= 0 else HARD), work
            height -= 1
            literal, reason = trail.literals[height], trail.reasons[height]
            remove(region, literal)
            choices -= reason in (CHOSEN, FLIPPED)
            if not has(used, literal):
                continue
            if reason == CHOSEN:
                for word in range(words):
                    trail.used_before[choices, word] = used[word]
                size = trail.sizes[choices]
                choices += 1
                height = push(trail, height, region, opposite(literal, region), FLIPPED)
                break
            for word in range(words):
                used[word] |= cubes[reason, word] if reason >= 0 else trail.used_before[choices, word]
            remove(used, literal)
            remove(used, opposite(literal, region))
