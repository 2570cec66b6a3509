"""Walks a plan."""

from ladlang.runtime.engine import Engine
from ladlang.runtime.interpreter import Interpreter, Step
from ladlang.runtime.supervisor import Interrupted, Progress

__all__ = ["Engine", "Interpreter", "Interrupted", "Progress", "Step"]
