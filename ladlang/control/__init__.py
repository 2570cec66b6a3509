"""Running fast and stopping on time: the context, kernels, slices and solver workers."""

from ladlang.control.context import ClusterFailed, Context, Stopped, WorkerFailed
from ladlang.control.kernels import helper, kernel
from ladlang.control.machine import Machine
from ladlang.control.slices import Search, explore, slices

__all__ = [
    "ClusterFailed",
    "Context",
    "Machine",
    "Search",
    "Stopped",
    "WorkerFailed",
    "explore",
    "helper",
    "kernel",
    "slices",
]
