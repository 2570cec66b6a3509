"""The expansion algorithm: f = (a and the clauses without a) or (all clauses with a deleted).

Each component is absorbed, and its strongly equivalent columns merge into one, before it is expanded.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice, product
from operator import or_

import numpy as np

from ladlang.control import kernel
from ladlang.control.words import ZERO, popcount
from ladlang.plugin import Context
from ladlang.values.arrays import Flags, Words
from ladlang_plugins.reducts.sets import bits_of, from_numbers, to_number

TESTS_AT_ONCE = 1 << 20

Component = tuple[list[int], tuple[int, ...], dict[int, int]]
"""Clauses; for each column chosen, the columns that it stands for; and the same for the merged ones left."""


def expanded(
    context: Context, clauses: Words, columns: int, max_size: int | None, equivalence: bool
) -> Iterator[Words]:
    forms = _simple_forms(context, list(map(to_number, clauses)), max_size, equivalence)
    terms = (sum(term) for form in forms for term in product(*map(bits_of, form)))
    at_once = min(1024, TESTS_AT_ONCE // (clauses.size + 1) + 1)
    while len(sets := from_numbers(islice(terms, at_once), columns)):
        context.check()
        flags = np.empty(len(sets), np.bool_)
        _flag_minimal(sets, clauses, np.empty(sets.shape[1], np.uint64), flags)
        yield sets[flags]


def equivalence_classes(clauses: Sequence[int]) -> list[int]:
    """The columns in use, parted so that each clause holds all of a class or none of it."""
    used = reduce(or_, clauses, 0)
    groups = [used]
    for clause in clauses:
        groups = [part for each in groups for part in (each & clause, each & ~clause) if part & (part - 1)]
        if not groups:
            break
    return groups


def _simple_forms(
    context: Context, clauses: list[int], max_size: int | None, equivalence: bool
) -> Iterator[tuple[int, ...]]:
    """Conjunctions of disjoint clauses, whose disjunction is the function."""
    stack: list[Component] = [(clauses, (), {})]
    while stack:
        context.check()
        clauses, chosen, merged = stack.pop()
        if max_size is not None and len(chosen) + bool(clauses) > max_size:
            continue
        if equivalence and (groups := equivalence_classes(clauses)) and clauses:
            merged = merged | {group & -group: _stands_for(group, merged) for group in groups}
            spare = sum(group & (group - 1) for group in groups)
            clauses = [clause & ~spare for clause in clauses]
        if column := _most_frequent(clauses):
            without = [clause for clause in clauses if not clause & column]
            shrunk = [clause ^ column for clause in clauses if clause & column]
            if all(shrunk):
                # Only a clause that has just shrunk can absorb another.
                kept = [clause for clause in without if all(map((~clause).__and__, shrunk))]
                stack.append((shrunk + kept, chosen, merged))
            stack.append((without, (*chosen, merged.get(column, column)), merged))
        elif max_size is None or len(chosen) + len(clauses) <= max_size:
            yield (*chosen, *(_stands_for(clause, merged) for clause in clauses))


def _stands_for(columns: int, merged: dict[int, int]) -> int:
    return sum(merged.get(each, each) for each in bits_of(columns))


def _most_frequent(clauses: list[int]) -> int:
    """A column in the most clauses, or 0 if none is in two. Digit i holds bit i of every column's count."""
    digits = [0] * len(clauses).bit_length()
    for carry in clauses:
        place = 0
        while carry:
            digits[place], carry = digits[place] ^ carry, digits[place] & carry
            place += 1
    leaders = reduce(or_, digits[1:], 0)
    for digit in reversed(digits):
        leaders = leaders & digit or leaders
    return leaders & -leaders


@kernel
def _flag_minimal(sets: Words, clauses: Words, needed: Words, flags: Flags) -> None:
    """A hitting set is minimal if each of its columns alone hits some clause."""
    width = len(needed)
    for at in range(len(sets)):
        for word in range(width):
            needed[word] = ZERO
        for clause in range(len(clauses)):
            hits = 0
            for word in range(width):
                hits += popcount(sets[at, word] & clauses[clause, word])
            if hits == 1:
                for word in range(width):
                    needed[word] |= clauses[clause, word]
        flags[at] = True
        for word in range(width):
            if sets[at, word] & ~needed[word] != ZERO:
                flags[at] = False
