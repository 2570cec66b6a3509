"""Checks a program, plans it, and picks the algorithm for each query."""

from ladlang.planner.catalog import Catalog
from ladlang.planner.checker import Checker
from ladlang.planner.choice import Choice, choose
from ladlang.planner.plan import Plan

__all__ = ["Catalog", "Checker", "Choice", "Plan", "choose"]
