"""Sofia and θ-Sofia (Buzmakov, Kuznetsov and Napoli), for any kind of pattern.

Projection i keeps the first i attributes. A pattern has at most two preimages in the next one, and neither
scores above it, so a pattern below the threshold is dropped for good.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ladlang.control import explore, helper, kernel
from ladlang.plugin import Answer
from ladlang.plugin.extensions import Extensions
from ladlang.plugin.mining import Measure
from ladlang.toolkit.bitsets import add, copy, has
from ladlang.values.arrays import Indices, Words, pack, words_for
from ladlang_plugins.sofia.extents import derive, extents_of, narrow, shared
from ladlang_plugins.sofia.finds import Finds
from ladlang_plugins.sofia.ranking import Ranking
from ladlang_plugins.sofia.scaling import sizes
from ladlang_plugins.sofia.task import Task

PATTERNS_A_STEP = 16
WORDS_AFTER_A_STOP = 1 << 24
RANKED_AFTER_A_STOP = 1 << 18


def declines(extensions: Extensions, measure: str) -> str | None:
    return None if extensions.find(Measure, measure).monotonic else f"`{measure}` is not monotonic"


def by_projections(order: str, seed: int, **inputs: Any) -> Answer:
    task = Task.of(inputs)
    context, ranking, supports = task.context, task.ranking, task.formal.supports
    if order == "random":
        task.formal = task.formal.ordered_by(np.random.default_rng(seed).random(len(supports)))
    else:
        task.formal = task.formal.ordered_by(supports if order == "increasing" else -supports)
    attributes = task.formal.attributes
    # Before any attribute, the one pattern is that of all rows. Attribute 0 gives it its true count.
    everyone = supports[:1].astype(np.int32)
    finds = Finds(np.zeros((1, words_for(len(attributes))), np.uint64), everyone, everyone, *np.zeros((2, 1)))
    left_out = -math.inf
    for length in range(1, len(attributes) + 1):
        if not finds.size:
            break
        bar = max(ranking.lowest_bar, ranking.bar(left_out, to_beat=True))
        found = explore(context, Preimages(attributes[:length], ranking, bar, left_out), [finds])
        finds = Finds.joined([part for _, part in sorted(found, key=lambda each: each[0])])
        if finds.size > task.limit:
            excess = finds.size - int(task.limit) - 1
            left_out = max(left_out, float(np.partition(finds.uppers, excess)[excess]))
        finds = finds.take(finds.uppers > left_out)
        context.offer(partial(_completed, task, finds))
        context.progress(attributes=f"{length - 1} of {len(attributes) - 1}", patterns=finds.size)
        task.check_memory(2 * finds.bytes)
    if not finds.size and left_out > -math.inf:
        context.note("more than `limit` patterns tied for the best measure; `using search` lists some")
    # The order in which preimages come depends on how the work was sliced.
    finds = finds.take(np.lexsort(finds.intents.T))
    return task.answer(finds, left_out if left_out > -math.inf else None)


def _completed(task: Task, finds: Finds) -> Answer:
    """After a stop: a few of the best patterns of the last projection, closed and measured in the whole."""
    attributes, ranking = task.formal.attributes, task.ranking
    most = min(1000 if ranking.is_count else 20, 1 + WORDS_AFTER_A_STOP // attributes.size)
    batches = extents_of(attributes, finds.intents[np.argsort(-finds.scores[:RANKED_AFTER_A_STOP])[:most]])
    extents = np.concatenate([each for _, each in batches])
    supports = sizes(extents)
    lost = np.array([sizes(each & ~attributes) for each in extents]).reshape(-1, len(attributes))
    deltas = np.where(lost > 0, lost, supports[:, None]).min(axis=1)
    counts = (deltas if ranking.by_delta else sizes(extents & ranking.target)).astype(np.int32)
    finds = ranking.scored(attributes, pack(lost == 0), supports.astype(np.int32), counts, -math.inf)
    return task.so_far([finds.take(finds.counts >= ranking.lowest_bar).best_first()], None)


@dataclass(frozen=True)
class Preimages:
    """Takes patterns to the projection that ends with the last of these attributes."""

    attributes: Words
    ranking: Ranking
    bar: int
    cutoff: float

    def advance(self, stack: Finds, steps: int) -> tuple[Finds, Finds | None]:
        ranking = self.ranking
        size = steps * (PATTERNS_A_STEP if ranking.is_count else 1)
        given = stack.intents[:size]
        intents = np.empty((2 * len(given), given.shape[1]), np.uint64)
        figures = np.empty((len(intents), 2), np.int32)
        counts, extent = np.ascontiguousarray(stack.counts[:size]), np.empty_like(ranking.target)
        found = _extend(
            self.attributes, ranking.target, ranking.by_delta, self.bar, given, counts, extent, intents, figures
        )
        finds = ranking.scored(self.attributes, intents[:found], figures[:found, 0], figures[:found, 1], self.cutoff)
        return finds, stack.take(slice(size, None)) if size < stack.size else None

    def split(self, stack: Finds) -> Sequence[Finds]:
        half = stack.size // 2
        return [stack.take(slice(half)), stack.take(slice(half, None))] if half > 256 else [stack]


@kernel
def _extend(
    attributes: Words,
    target: Words,
    by_delta: bool,
    bar: int,
    given: Words,
    counts: Indices,
    extent: Words,
    intents: Words,
    figures: Indices,
) -> int:
    """Write each pattern without the last attribute and with it, where that is closed and reaches the bar."""
    found, newest = 0, len(attributes) - 1
    for at in range(len(given)):
        derive(extent, attributes, given[at])
        support, kept = shared(extent, attributes[0]), shared(extent, attributes[newest])
        count = int(counts[at])
        without = min(count, support - kept) if by_delta else count
        if kept < support and without >= bar:
            copy(intents[found], given[at])
            figures[found, 0], figures[found, 1] = support, without
            found += 1
        if kept < bar:
            continue
        if kept < support:
            narrow(extent, attributes[newest])
            count = _delta(attributes, extent, given[at], kept, bar if by_delta else 1)
        if count and not by_delta:
            count = shared(extent, target)
        if count >= bar:
            copy(intents[found], given[at])
            add(intents[found], newest)
            figures[found, 0], figures[found, 1] = kept, count
            found += 1
    return found


@helper
def _delta(attributes: Words, extent: Words, intent: Words, support: int, gap: int) -> int:
    """Delta over all but the last attribute, or 0 if it is below the gap."""
    delta = support
    for attribute in range(len(attributes) - 1):
        if not has(intent, attribute):
            delta = min(delta, support - shared(extent, attributes[attribute]))
            if delta < gap:
                return 0
    return delta
