import logging
import signal

import pytest
from hypothesis import HealthCheck, settings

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
        "NO_COLOR",
        "MAKEFLAGS",
        "MAKELEVEL",
        "MFLAGS",
    ):
        monkeypatch.delenv(name, raising=False)
    yield
    logging.getLogger("warnbudget").setLevel(logging.NOTSET)
