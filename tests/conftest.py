import functools
import os
import signal
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support", "checking", "debugging")
from support import ROOT, call, is_sanitised  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--build", type=Path, default=ROOT / "build", help="the build folder to test")
    parser.addoption("--gpu", action="store_true", help="run tests/programs on a real GPU, without Heddle")


def pytest_configure(config):
    os.environ["BUILD_UNDER_TEST"] = str(config.option.build.resolve())
    config.addinivalue_line("markers", "unsanitised: cannot share a process with AddressSanitizer's library")
    # A run in the background, or under nohup, would hand these on ignored to programs that the tests must signal.
    for number in signal.SIGINT, signal.SIGHUP, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    if is_sanitised(config):
        # gcc 12 guesses the size of a library's thread-local storage from its address, and then scans wild memory.
        os.environ["ASAN_OPTIONS"] = "allocator_may_return_null=1:intercept_tls_get_addr=0"


def pytest_collection_modifyitems(config, items):
    if is_sanitised(config):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("unsanitised")])
        items[:] = [item for item in items if not item.get_closest_marker("unsanitised")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI", "").lower() in ("true", "1"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def build_folder(pytestconfig):
    return pytestconfig.option.build.resolve()


@pytest.fixture(scope="session")
def heddle(build_folder):
    return functools.partial(call, build_folder / "bin/heddle")


@pytest.fixture
def others_may_leak(monkeypatch):
    """In a sanitised build the leak check would reach the shell and every other program under `heddle run`."""
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0")
