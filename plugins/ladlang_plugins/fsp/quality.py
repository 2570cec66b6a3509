"""How well a subset stands for all frequent patterns."""

from dataclasses import replace
from functools import partial

import numpy as np

from ladlang.control import kernel
from ladlang.control.words import popcount
from ladlang.plugin import Answer, Context, LadError
from ladlang.values import Listing
from ladlang.values.arrays import Floats, Indices, Words, ranked_rows
from ladlang_plugins.fsp.index import Index, columns_in, source_of, sources
from ladlang_plugins.fsp.listing import SimilarPatterns
from ladlang_plugins.fsp.mining import Haul
from ladlang_plugins.fsp.redundancy import Redundancy, agree
from ladlang_plugins.fsp.sampling import PILOT_WALKS, is_out_of_reach, is_surely_within_reach, sample
from ladlang_plugins.fsp.space import Space
from ladlang_plugins.fsp.stretches import in_stretches

REACH = 2_000_000


def quality(context: Context, subset: Listing, neighbours: int, seed: int) -> Answer:
    if not isinstance(subset, SimilarPatterns):
        raise LadError(
            "`quality` judges patterns that `fsp` found", "`quality (fsp D with representative = true)`"
        )
    space, kept = subset.space, subset.words()
    is_exact = is_surely_within_reach(space, REACH) or not is_out_of_reach(
        space, sample(context, space, seed, PILOT_WALKS), REACH
    )
    if is_exact:
        haul = Haul(space.index)
        haul.gather(context, copies=4)
        patterns, weights = haul.words(), np.ones(haul.count)
    else:
        context.note("the patterns are too many to list, so these are estimates from a sample")
        drawn = sample(context, space, seed)
        patterns, weights = drawn.patterns, drawn.weights
    total = max(len(kept), round(weights.sum()))
    if not len(patterns):
        return Answer(count=0, total=0, share=1.0, represented=1.0)

    def mean(scores: list[Floats]) -> float:
        return float(np.average(np.concatenate(scores), weights=weights))

    represented = in_stretches(
        context, partial(_represented, Redundancy(space), kept, patterns), len(patterns)
    )
    figures = {"share": len(kept) / total, "represented": mean(represented)}
    if space.classes is not None:
        # A class's own tolerances would give the class away, so those of the whole table serve.
        whole = Space(context, replace(space.settings, per_class=False)).index
        work = partial(_credits, whole, space.index.group, kept, patterns, min(neighbours, len(kept)))
        figures["accuracy"] = mean(in_stretches(context, work, len(patterns))) if len(kept) else 0.0
        if is_exact:
            figures["floor"] = _repeated_share(whole, patterns)
    return Answer("exact" if is_exact else "heuristic", count=len(kept), total=total, **figures)


def _represented(redundancy: Redundancy, kept: Words, patterns: Words, some: slice) -> Floats:
    return redundancy.represented(kept, patterns[some]).astype(np.float64)


def _repeated_share(whole: Index, patterns: Words) -> float:
    """A pattern that several classes have can be classified rightly only once."""
    width = whole.cells.shape[1]
    items = np.where(columns_in(patterns, width), whole.cells[sources(patterns)], -1)
    return float(1 - ranked_rows(items.view(np.uint32))[1].mean())


def _credits(
    whole: Index, classes: Indices, kept: Words, patterns: Words, voters: int, some: slice
) -> Floats:
    credits = np.empty(len(patterns[some]))
    scratch = np.empty(len(kept)), np.empty(voters), np.empty(classes.max() + 1)
    _classify(whole.cells, whole, classes, kept, patterns[some], *scratch, credits)
    return credits


@kernel
def _classify(
    cells: Indices,
    whole: Index,
    classes: Indices,
    kept: Words,
    patterns: Words,
    nearness: Floats,
    nearest: Floats,
    votes: Floats,
    credits: Floats,
) -> None:
    """Neighbours that tie for the last places share those votes, and classes that tie share the credit."""
    for at in range(len(patterns)):
        pattern = patterns[at]
        for rank in range(len(nearest)):
            nearest[rank] = 0.0
        for each in range(len(kept)):
            both = either = 0
            for word in range(1, len(pattern)):
                both += popcount(pattern[word] & kept[each, word])
                either += popcount(pattern[word] | kept[each, word])
            near, rank = both / either, len(nearest) - 1
            # Equation 12. A pattern that is too far to vote even if it agrees is spared the test.
            nearness[each] = near if near >= nearest[rank] and agree(whole, pattern, kept[each]) else 0.0
            if nearness[each] > nearest[rank]:
                while rank and nearest[rank - 1] < near:
                    nearest[rank] = nearest[rank - 1]
                    rank -= 1
                nearest[rank] = near
        last, tied, places = nearest[-1], 0, len(nearest)
        for near in nearness:
            tied += near == last
            places -= near > last
        for label in range(len(votes)):
            votes[label] = 0.0
        for each in range(len(kept)):
            if nearness[each] >= last:
                votes[classes[source_of(kept[each])]] += places if nearness[each] == last else tied
        own, ahead, level = votes[classes[source_of(pattern)]], 0, 0
        for vote in votes:
            ahead += vote > own
            level += vote == own
        credits[at] = 0.0 if ahead else 1 / level
