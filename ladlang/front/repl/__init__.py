"""The interactive shell."""

from ladlang.front.repl.shell import run_shell

__all__ = ["run_shell"]
