"""Running fast and stopping on time: the context, kernels, slices and solver workers."""

from ladlang.control.context import Context, Stopped, WorkerFailed
from ladlang.control.kernels import helper, kernel
from ladlang.control.machine import Machine
from ladlang.control.slices import Search, explore, slices

__all__ = ["Context", "Machine", "Search", "Stopped", "WorkerFailed", "explore", "helper", "kernel", "slices"]
