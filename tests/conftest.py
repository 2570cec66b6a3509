import signal
from pathlib import Path

import pytest

from ladlang import Session
from ladlang.control import Context, Machine, kernels

SHARED = Path(__file__).resolve().parents[2] / "shared"

# A background job ignores Ctrl-C, and the processes that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def machine():
    machine = Machine(jobs=2)
    yield machine
    machine.close()


@pytest.fixture
def context(machine):
    return Context(machine)


@pytest.fixture(scope="session")
def warm_session():
    with Session(jobs=2) as session:
        yield session


@pytest.fixture
def session(warm_session):
    warm_session.values.clear()
    return warm_session


@pytest.fixture(params=["python", "compiled"])
def both_modes(request, monkeypatch):
    """Run a test once with kernels as Python and once compiled."""
    monkeypatch.setattr(kernels, "mode", request.param)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public data in ../shared is absent")
    return SHARED
