"""Each mistake in mistakes.txt is a program, a blank line, and the message that it gets.

Set UPDATE_SNAPSHOTS=1 to write the current messages into the file.
"""

import os
from pathlib import Path

import pytest

from ladlang import LadError

SNAPSHOTS = Path(__file__).with_name("mistakes.txt")
DIVIDER = "\n========\n"
CASES = SNAPSHOTS.read_text(encoding="utf-8").rstrip("\n").split(DIVIDER)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.split("\n\n")[0][-50:])
def test_message(session, case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("adder.pla").write_text(".i 2\n.o 2\n.ob sum carry\n01 10\n10 10\n11 01\n")
    Path("heart.csv").write_text("age,sex,class\n63,m,sick\n41,f,well\n57,f,sick\n")
    program = case.split("\n\n")[0]
    with pytest.raises(LadError) as caught:
        session.run(program)
    current = f"{program}\n\n{caught.value}"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        CASES[CASES.index(case)] = case = current
        SNAPSHOTS.write_text(DIVIDER.join(CASES) + "\n", encoding="utf-8")
    assert current == case
