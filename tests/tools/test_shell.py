import os
import re
import subprocess
import sys

import pexpect
import pytest

PROMPT = "lad> "


@pytest.fixture
def shell(tmp_path):
    """`lad` in a real terminal, 60 columns wide."""
    started = []

    def start(**environment):
        env = {
            **os.environ,
            "TERM": "xterm",
            "XDG_STATE_HOME": str(tmp_path),
            "PROMPT_TOOLKIT_NO_CPR": "1",
            **environment,
        }
        options = {"cwd": tmp_path, "env": env, "encoding": "utf-8", "timeout": 60, "dimensions": (30, 60)}
        started.append(terminal := pexpect.spawn(sys.executable, ["-m", "ladlang"], **options))
        terminal.expect("Ctrl-D leaves")
        return terminal

    yield start
    for terminal in started:
        terminal.close(force=True)


def enter(terminal, keys, expected):
    """Type at the next prompt, and give what was printed up to the expected text."""
    terminal.expect_exact("\x1b[?2004h")  # The editor has the terminal.
    terminal.send(keys)
    terminal.expect_exact("\x1b[?2004l")
    terminal.expect(expected)
    return terminal.before + terminal.after


def test_errors_and_ctrl_c_lose_nothing_and_the_session_saves_as_a_program(shell, tmp_path, session):
    (tmp_path / "out").mkdir()
    (tmp_path / "p.txt").write_text("00\n01\n")
    terminal = shell()
    enter(terminal, 'let P = (load "p.txt") | {\r11 }\r', "")
    enter(terminal, "covr P\r", "did you mean `cover`")
    enter(terminal, "half typed\x03", "")
    enter(terminal, "complete (random_patterns with width = 500, count = 2150, gaps = 497)\r", r"complete  \d")
    terminal.sendintr()
    terminal.expect("holds the best answer so far")
    enter(terminal, "cover P\r", "cover: exact")
    enter(terminal, "let n = _.size\r", "")
    enter(terminal, ".names\r", r"n +a number +2")
    enter(terminal, ".save out/work\r", "wrote out/work.lad")
    enter(terminal, "\x04", "")
    assert terminal.wait() == 0
    assert session.run(tmp_path / "out" / "work.lad")["n"] == 2


def test_completion_history_and_help(shell):
    terminal = shell()
    terminal.expect_exact(PROMPT.strip())
    terminal.send("compat\t")
    terminal.expect("ible")
    terminal.send(" {1-}\r")
    terminal.expect("compatible: exact")
    enter(terminal, "help cover\r", "The fewest patterns")
    again = shell()
    again.expect_exact(PROMPT.strip())
    again.send("compatible {")
    again.expect_exact("1-}")


def test_long_results_are_cut_to_a_narrow_terminal_without_colour(shell):
    printed = enter(shell(NO_COLOR="1"), "random_table with rows = 500, columns = 15\r", r"a15 +whole.*")
    assert "490 more rows" in printed and not re.search(r"\x1b\[(\d+;)*[39]\d[;m]", printed)
    assert max(map(len, re.sub(r"\x1b\[[\d;?]*\w", "", printed).splitlines())) <= 60


def test_a_pipe_goes_on_after_an_error_and_then_fails():
    program = "let P = { 00\n01 }\nnonsense\ncover P\n  with seed = 1\n_.size\n"
    done = subprocess.run([sys.executable, "-m", "ladlang"], input=program, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (2, "1")
    assert "`nonsense` is not defined" in done.stderr and "\x1b" not in done.stdout + done.stderr
