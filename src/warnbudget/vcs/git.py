"""Running git read-only, whatever the user's settings and environment are. All paths are absolute."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from warnbudget.support.errors import WarnbudgetError

# The GIT_ variables that are passed on. Others, such as GIT_DIR in a hook, would point git at another
# repository than the one in the given folder.
_KEPT_VARIABLES = (
    "GIT_CONFIG_",
    "GIT_EXEC_PATH",
    "GIT_CEILING_",
    "GIT_DISCOVERY_",
    "GIT_SSH",
    "GIT_SSL_",
    "GIT_ASKPASS",
)
# Settings with which git would miss a change, leave a commit out, or write into the repository.
_OVERRIDES = (
    "core.fsmonitor=",
    "core.checkStat=default",
    "core.trustctime=true",
    "core.splitIndex=false",
    f"core.hooksPath={os.devnull}",
    "log.diffMerges=separate",
    "log.showRoot=true",
    "log.showSignature=false",
)


def run(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> bytes | None:
    """What git prints, or None if it fails."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_KEPT_VARIABLES)
    }
    overrides = [word for setting in _OVERRIDES for word in ("-c", setting)]
    done = _start(folder, [*overrides, *arguments], stdin, {**kept, **(env or {})})
    return None if done.returncode else done.stdout


def run_or_raise(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> bytes:
    output = run(folder, *arguments, stdin=stdin, env=env)
    if output is None:
        raise WarnbudgetError(
            f"`git {arguments[0]}` failed in {folder}. Run `git status` and `git fsck` there to see why."
        )
    return output


def text_or_empty(folder: Path, *arguments: str) -> str:
    """For facts that a command can do without. Empty if git fails, or is not installed."""
    try:
        return os.fsdecode(run(folder, *arguments) or b"").strip()
    except WarnbudgetError:
        return ""


def records(folder: Path, command: str, *arguments: str) -> list[str]:
    """The output of a command that takes -z, split at its NUL bytes."""
    return os.fsdecode(run_or_raise(folder, command, "-z", *arguments)).split("\0")[:-1]


def diff_folders(parent: Path, *arguments: str) -> bytes:
    """`git diff --no-index`, unaffected by any repository, setting or attribute."""
    environment = {
        name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH", "SYSTEMROOT") if name in os.environ
    }
    environment |= {
        "GIT_DIR": os.devnull,
        "HOME": str(parent),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
    }
    done = _start(parent, ["diff", "--no-index", *arguments], b"", environment)
    if done.returncode != bool(done.stdout):
        raise WarnbudgetError(f"`git diff` failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def top_of(folder: Path) -> Path:
    top = run(folder, "rev-parse", "--show-toplevel")
    if top is None:
        raise WarnbudgetError(
            f"{folder} is not in a git checkout that git will read. Run `git status` there to see why."
        )
    return Path(os.fsdecode(top).rstrip("\n"))


def is_shallow(folder: Path) -> bool:
    return run(folder, "rev-parse", "--is-shallow-repository") == b"true\n"


def commit_of(folder: Path, ref: str) -> str | None:
    found = run(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    return found.decode().strip() if found else None


def last_change_of(file: Path, top: Path, up_to: str = "HEAD") -> str:
    """The last commit that changed the file, or `up_to` itself if the file was never committed."""
    return run_or_raise(top, "rev-list", "-1", up_to, "--", literal_pathspec(file)).decode().strip() or up_to


def literal_pathspec(file: Path) -> str:
    """A pathspec in which no character is a wildcard."""
    return f":(literal){file.resolve()}"


def is_ignored(file: Path) -> bool:
    return bool(_ask_about(file, "check-ignore"))


def is_generated(file: Path) -> bool:
    """Whether .gitattributes marks the file as `linguist-generated`."""
    return _ask_about(file, "check-attr", "linguist-generated").endswith((": set", ": true"))


def _ask_about(file: Path, *arguments: str) -> str:
    """git runs in the file's own folder, which may be in a submodule."""
    return text_or_empty(file.parent, *arguments, "--", f"./{file.name}")


def _start(
    folder: Path, arguments: list[str], stdin: bytes, env: Mapping[str, str]
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", "-C", folder, *arguments], input=stdin, capture_output=True, env=env)
    except OSError as error:
        raise WarnbudgetError(f"cannot run git: {error.strerror}") from error
