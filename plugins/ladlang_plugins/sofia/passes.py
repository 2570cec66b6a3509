"""The exact search: passes with a falling bar, until the list is full."""

import math
from functools import partial
from typing import Any

import numpy as np

from ladlang.control import explore
from ladlang.plugin import Answer
from ladlang_plugins.sofia.finds import Finds
from ladlang_plugins.sofia.search import Pass, in_search_order
from ladlang_plugins.sofia.shortlist import Shortlist
from ladlang_plugins.sofia.task import Task

FEW = 8


def by_search(**inputs: Any) -> Answer:
    task = Task.of(inputs)
    context, ranking, rows = task.context, task.ranking, len(task.formal.dataset)
    task.formal, successors, root = in_search_order(task.formal)
    # The first pattern left out gives the threshold.
    best = Shortlist(task.limit + 1, root.path.intents.shape[1])
    lowest, listed_from = ranking.lowest_bar, rows + 1
    bar = lowest if math.isinf(task.limit) else max(lowest, rows // 8 if ranking.by_delta else rows // 2)
    most_finds = int(min(max(task.limit / 4, 256), 1 << 20))
    context.offer(lambda: task.so_far(best.parts(), None))
    while lowest < listed_from:
        search = Pass(task.formal.attributes, successors, ranking, most_finds, bar, listed_from, best.cutoff)
        for _, (place, finds) in explore(context, search, [root.copy((rows - bar, 0))]):
            best.add(place, finds)
            search.cutoff = best.cutoff
            context.progress(patterns=best.size, down_to=bar)
            task.check_memory(best.bytes)
        best.trim()
        listed_from = bar
        lowest = max(lowest, ranking.bar(best.cutoff[0], to_beat=True))
        if lowest < listed_from:
            context.offer(partial(_so_far, task, best, ranking.threshold(ranking.ceilings[bar - 1])))
            bar = max(lowest, _next_bar(best, bar))
    finds = Finds.joined(best.parts())
    if finds.size <= task.limit:
        return task.answer(finds, None)
    last = np.flatnonzero(finds.scores == best.cutoff[0])[-1]
    doubt = max(best.doubt, finds.uppers[last])
    return task.answer(finds.take(np.arange(finds.size) != last), best.cutoff[0], doubt)


def _so_far(task: Task, best: Shortlist, threshold: float) -> Answer:
    parts = best.parts()
    if sum(each.size for each in parts) > task.limit:
        scores = np.concatenate([each.scores for each in parts])
        worst = -np.partition(-scores, int(task.limit))[int(task.limit)]
        threshold = max(threshold, task.ranking.threshold(worst))
    return task.so_far(parts, threshold)


def _next_bar(best: Shortlist, bar: int) -> int:
    """The number of patterns grows about as a power of the bar. Aim for a small pass, and then a full one."""
    if best.size < FEW:
        return bar * 3 // 5
    counts = np.concatenate([each.counts for each in best.parts()])
    upper_quartile = np.partition(counts, best.size * 3 // 4)[best.size * 3 // 4]
    power = math.log(4) / math.log((upper_quartile + 0.5) / bar)
    wanted = best.capacity * (1.25 if 16 * best.size > best.capacity else 0.12)
    return min(bar - 1, int(bar * max(0.35, (best.size / min(wanted, 40 * best.size)) ** (1 / power))))
