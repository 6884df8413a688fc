import logging
import os
import signal
import sys
from pathlib import Path

import pytest
from folder import Folder
from hypothesis import HealthCheck, settings

pytest_plugins = ["shared_probes"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

_STARTS_A_PROCESS = ("subprocess.Popen", "os.fork", "os.posix_spawn", "os.system")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Skip each test as soon as it starts a process.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """No test needs a marker for --quick, so none can have the wrong one."""
    _skip_on_process.is_active = item.config.getoption("quick")
    try:
        return (yield)
    finally:
        _skip_on_process.is_active = False


def _skip_on_process(event, _):
    if _skip_on_process.is_active and event in _STARTS_A_PROCESS:
        pytest.skip("it starts a process")


_skip_on_process.is_active = False
sys.addaudithook(_skip_on_process)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty project folder, where shell commands find `warnbudget` on PATH and can commit."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    return Folder()


@pytest.fixture(autouse=True)
def in_an_empty_directory(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("HIP_PLATFORM", "amd")
    monkeypatch.setenv("CCACHE_DIR", str(tmp_path / ".ccache"))
    for name in (
        "WARNBUDGET_LOGGING",
        "WARNBUDGET_CACHE",
        "WARNBUDGET_CONFIG",
        "WARNBUDGET_SCHEDULER",
        "HIP_CLANG_PATH",
        "HIPCC_COMPILE_FLAGS_APPEND",
        "HCC_AMDGPU_TARGET",
        "ROCM_PATH",
        "NO_COLOR",
        "MAKEFLAGS",
        "MAKELEVEL",
        "MFLAGS",
    ):
        monkeypatch.delenv(name, raising=False)
    yield
    logging.getLogger("warnbudget").setLevel(logging.NOTSET)
