"""The `lad` command."""

import argparse
import contextlib
import io
import logging
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from ladlang.front import help as manual
from ladlang.front import terminal
from ladlang.front.output import SHOW
from ladlang.runtime import Interrupted
from ladlang.session import Program, Session
from ladlang.values import AssertionFailed, LadError, Source
from ladlang.values.text import decode, with_line_feeds

DONE, ASSERT_FAILED, MISTAKE, INTERRUPTED, PIPE_CLOSED = 0, 1, 2, 130, 141


def _definition(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write -D {name}=VALUE")
    return name.strip(), value


def _jobs(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise argparse.ArgumentTypeError("give a whole number from 1 to 1024")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("lad", description="A query language for the logical analysis of data.")
    parser.set_defaults(jobs=None, format="table", query=None)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in (
        ("run", "run a program"),
        ("check", "check a program's names, types and options, without opening data"),
        ("explain", "show a program's plan, without running a query"),
    ):
        command = commands.add_parser(name, help=summary, description=summary)
        program = command.add_mutually_exclusive_group(required=True)
        program.add_argument("file", nargs="?", metavar="FILE", help="a .lad file, or - for standard input")
        program.add_argument("-c", dest="text", metavar="PROGRAM", help="the program itself")
        command.add_argument(
            "-D",
            dest="params",
            action="append",
            default=[],
            type=_definition,
            metavar="NAME=VALUE",
            help="set a param",
        )
        command.add_argument("--format", choices=SHOW, default="table", help="how values are shown")
        command.add_argument("--jobs", type=_jobs, metavar="N", help="the cores to use (all)")
    commands.add_parser("help", help="list the queries, or describe one").add_argument("query", nargs="?")
    commands.add_parser("plugins", help="list the plugins and what they provide")
    return parser


def _program(arguments: argparse.Namespace) -> Program:
    if arguments.text is not None:
        return Source("<command line>", with_line_feeds(arguments.text))
    if arguments.file == "-":
        return Source("<standard input>", decode(sys.stdin.buffer.read()))
    return Path(arguments.file)


def _carry_out(session: Session, arguments: argparse.Namespace) -> None:
    show = SHOW[arguments.format]
    match arguments.command:
        case "run":
            try:
                session.run(_program(arguments), dict(arguments.params), show)
            except Interrupted as interruption:
                if interruption.result is not None:
                    show(interruption.result)
                raise
        case "check":
            session.check(_program(arguments))
        case "explain":
            show(session.explain(_program(arguments), dict(arguments.params)))
        case "plugins":
            print(*manual.plugins(session.catalog), sep="\n")
        case _:
            catalog, query = session.catalog, arguments.query
            print(*(manual.describe(catalog, query) if query else manual.overview(catalog)), sep="\n")
    sys.stdout.flush()


def execute(argv: list[str]) -> int:
    """Carry out a command line, and return its exit code."""
    arguments = _parser().parse_args(argv)
    notes = terminal.Notes()
    logging.getLogger("ladlang").addHandler(notes)
    try:
        with Session(
            arguments.jobs, progress=terminal.ProgressLine() if terminal.is_terminal() else None
        ) as session:
            _carry_out(session, arguments)
    except LadError as error:
        terminal.report(error)
        return ASSERT_FAILED if isinstance(error, AssertionFailed) else MISTAKE
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except OSError as error:
        terminal.report(LadError(f"cannot write the output: {error.strerror}"))
        return MISTAKE
    except MemoryError:
        terminal.report(LadError("memory ran out"))
        return MISTAKE
    finally:
        logging.getLogger("ladlang").removeHandler(notes)
    return DONE


def main() -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    code = execute(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            stream.flush()
    # A stopped query may have left a thread in a library call, which an orderly exit would wait for.
    os._exit(code)
