import os
import time

import pytest

from ladlang.control import Context, Machine, Stopped, WorkerFailed, explore


class Counting:
    """Lists a range, slowly enough for threads to take part."""

    def advance(self, stack, steps):
        time.sleep(0.001)
        steps = min(steps, 50)
        return list(stack[:steps]), stack[steps:] or None

    def split(self, stack):
        return [part for part in (stack[: len(stack) // 2], stack[len(stack) // 2 :]) if part]


@pytest.mark.parametrize("jobs", [1, 2, 5])
def test_finds_sort_into_the_order_of_one_worker(jobs):
    finds = sorted(explore(Context(Machine(jobs)), Counting(), [range(3000), range(3000, 3100)]))
    assert [each for _, some in finds for each in some] == list(range(3100))


def test_a_search_stops_on_time(context):
    with pytest.raises(Stopped):
        list(explore(context.child(0.02), Counting(), [range(10**9)]))


def chatty(report, seconds):
    print("what a solver prints must not garble the replies")
    report(os.getpid())
    time.sleep(seconds)
    return "done"


def crashing(report):
    os.abort()


def test_a_worker_stays_warm_until_it_is_stopped(context):
    pids, call = [], context.machine.workers.call
    for _ in range(2):
        assert call(context, "tests.language.test_slices:chatty", 0, on_report=pids.append) == "done"
    with pytest.raises(Stopped):
        call(context.child(0.2), "tests.language.test_slices:chatty", 60, on_report=pids.append)
    assert len(set(pids)) == 1
    with pytest.raises(ProcessLookupError):
        os.kill(pids[0], 0)


def test_a_worker_that_dies_is_reported(context):
    with pytest.raises(WorkerFailed, match="ended unexpectedly"):
        context.machine.workers.call(context, "tests.language.test_slices:crashing")
