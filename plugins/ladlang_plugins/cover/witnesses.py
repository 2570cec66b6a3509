"""A lower bound: required strings of which no allowed pattern holds two.

The strings come from a cover. Each lies in one of its cubes alone, and next to as few others as possible.
"""

import numpy as np

from ladlang.control import Context, helper, kernel
from ladlang.toolkit.bitsets import add, copy, has, remove
from ladlang.toolkit.cubes import HALF, Cubes, as_cubes, blank_cubes, contains, meets, opposites
from ladlang.values import PatternSet
from ladlang.values.arrays import Indices, Ints, Words, pack
from ladlang_plugins.cover.index import gather
from ladlang_plugins.cover.oracle import REFUSED, Oracle, find_stuck, oracle_for, verdict
from ladlang_plugins.cover.problem import Problem
from ladlang_plugins.cover.shrinking import Survey, list_rivals, survey_of
from ladlang_plugins.cover.splitting import FUEL, escape, run_through

NO_WITNESS = -1


def lower_bound(
    context: Context, problem: Problem, cover: Cubes, random: np.random.Generator, most: int | None = None
) -> int:
    """The bound from a witness for each cube and output of the cover, or for a sample of `most`."""
    cover = cover.sorted()
    pairs = random.permutation(np.argwhere(cover.feeds))[:most].copy()
    survey = survey_of(context, problem, cover)
    strings = blank_cubes(len(pairs), problem.width, problem.outputs)
    neighbours, listed = np.full(len(pairs), NO_WITNESS), survey.splitter.members.copy()
    shadows, scratch = survey.cubes.literals.copy(), np.empty((2, cover.literals.shape[1]), np.uint64)

    def advance(first: int, steps: int) -> int:
        return _find(survey, pairs, strings.literals, neighbours, shadows, listed, scratch, first, steps)

    run_through(context, len(pairs), advance)
    strings.feeds[np.arange(len(pairs)), pairs[:, 1]] = True
    all_zeros = as_cubes(PatternSet.from_strings(problem.width, pack(np.zeros((1, problem.width), np.bool_))))
    strings.literals[:] |= all_zeros.literals & ~(strings.literals >> HALF)
    order = np.argsort(neighbours, kind="stable")[np.count_nonzero(neighbours == NO_WITNESS) :]
    return _count_apart(context, oracle_for(context, problem, cover), strings.take(order))


def _count_apart(context: Context, oracle: Oracle, strings: Cubes) -> int:
    outputs, reach = strings.feeds.argmax(axis=1), strings.take(slice(None))
    kept, trial = np.zeros(strings.size + 1, np.int64), np.empty(strings.literals.shape[1], np.uint64)

    def advance(first: int, steps: int) -> int:
        return _keep_apart(oracle, strings, outputs, reach, kept, trial, first, steps)

    run_through(context, strings.size, advance)
    return int(kept[-1])


@helper(inline=False)
def _dodge(survey: Survey, shadows: Words, count: int, region: Words, witness: Words) -> bool:
    """Move the witness out of one more shadow, the one after the first `count`. Say whether that works."""
    for at in range(count + 1):
        survey.splitter.members[at] = at
    survey.splitter.fuel[0] -= count
    if not meets(shadows[count], witness):
        return True
    part = escape(shadows, survey.splitter, region, count + 1)
    if part >= 0:
        copy(witness, survey.splitter.regions[part])
    return part >= 0


@kernel
def _find(
    survey: Survey,
    pairs: Ints,
    witnesses: Words,
    neighbours: Ints,
    shadows: Words,
    listed: Indices,
    scratch: Words,
    pair: int,
    steps: int,
) -> int:
    """For pairs of a cube and an output, find a region of witnesses and count the neighbours that it has."""
    cubes, splitter, region, beyond = survey.cubes.literals, survey.splitter, scratch[0], scratch[1]
    while pair < len(pairs) and steps > 0:
        row, output, witness = pairs[pair, 0], pairs[pair, 1], witnesses[pair]
        cube = cubes[row]
        splitter.fuel[0] = FUEL
        count, part = list_rivals(survey, row, output), NO_WITNESS
        for at in range(gather(survey.duties, cube, output, survey.listed_duties)):
            if part < 0:
                for word in range(len(cube)):
                    region[word] = cube[word] | survey.duties.literals[survey.listed_duties[at], word]
                part = escape(cubes, splitter, region, count)
        if part >= 0:
            copy(witness, splitter.regions[part])
            neighbours[pair] = 0
            for at in range(count):
                copy(shadows[at], cubes[splitter.members[at]])
        # A way out of the cube crosses a literal or adds an output. The strings that can take it are
        # the shadows of the cubes beyond.
        for way in range(64 * len(cube) + survey.feeds.shape[1] if part >= 0 else 0):
            added = way - 64 * len(cube)
            if splitter.fuel[0] < 0 or (survey.feeds[row, added] if added >= 0 else not has(cube, way)):
                continue
            copy(beyond, cube)
            if added < 0:
                remove(beyond, way)
                add(beyond, way ^ 32)
            is_open = False
            for at in range(gather(survey.cubes, beyond, output if added < 0 else added, listed)):
                if count < len(shadows) and splitter.fuel[0] > 0 and not is_open:
                    for word in range(len(cube)):
                        shadows[count, word] = cubes[listed[at], word] & ~opposites(cube[word])
                    is_open = not _dodge(survey, shadows, count, region, witness)
                    count += int(not is_open)
            neighbours[pair] += int(is_open)
            splitter.fuel[0] -= len(survey.cubes.hulls) * len(cube)
        pair, steps = pair + 1, steps - FUEL + splitter.fuel[0]
    return pair


@kernel
def _keep_apart(
    oracle: Oracle, strings: Cubes, outputs: Ints, reach: Cubes, kept: Ints, trial: Words, row: int, steps: int
) -> int:
    """List in `kept`, whose last entry counts them, each string that shares no cube with an earlier one."""
    while row < len(outputs) and steps > 0:
        string, stuck, possible = strings.literals[row], reach.literals[row], reach.feeds[row]
        oracle.splitter.fuel[0] = FUEL
        find_stuck(oracle, string, strings.feeds[row], stuck, possible)
        count, is_apart = kept[len(outputs)], True
        for at in range(count):
            other = kept[at]
            if not (contains(stuck, strings.literals[other]) and contains(reach.literals[other], string)):
                continue
            if possible[outputs[other]] and reach.feeds[other, outputs[row]]:
                for word in range(len(trial)):
                    trial[word] = string[word] & strings.literals[other, word]
                if (
                    verdict(oracle, trial, outputs[row]) != REFUSED
                    and verdict(oracle, trial, outputs[other]) != REFUSED
                ):
                    is_apart = False
                    break
        if is_apart:
            kept[count] = row
            kept[len(outputs)] += 1
        row, steps = row + 1, steps - FUEL + oracle.splitter.fuel[0] - count
    return row
