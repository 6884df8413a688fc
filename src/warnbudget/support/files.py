"""Finding the project's files, and replacing one without ever leaving half of it."""

import contextlib
import os
import shutil
from pathlib import Path

from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import Roots, fold, is_absolute


def find_upward(name: str) -> Path | None:
    """The nearest directory, from the current one upward, that holds `name`."""
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / name).exists()), None)


def project_top() -> Path:
    return find_upward(".git") or Path.cwd()


def local_roots(given: list[str]) -> Roots:
    """Each root under all of its names, since a compiler may print it with or without symbolic links."""
    names = []
    for root in given or [str(project_top())]:
        if is_absolute(fold(root)):
            names.append(root)
        real = os.path.realpath(root)
        as_in_shell = os.path.join(os.environ.get("PWD", ""), os.path.relpath(real))
        names += [real, os.path.abspath(root)]
        if os.path.realpath(os.path.normpath(as_in_shell)) == real:
            names.append(os.path.abspath(as_in_shell))
    return Roots(names)


def read_bytes(path: Path, limit: int, what: str) -> bytes:
    try:
        with path.open("rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise WarnbudgetError(f"cannot read {what} {path}: {error.strerror}") from error
    if len(data) > limit:
        raise WarnbudgetError(f"{path} is larger than {limit >> 20} MiB, the limit for {what}.")
    return data


def write_whole(path: Path, data: bytes, replacing: bytes | None = None) -> None:
    """Write atomically, through symbolic links and keeping the mode.

    With `replacing`, refuse if the file no longer holds those bytes.
    """
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # A device or a pipe has no old content to keep.
        else:
            _replace(Path(os.path.realpath(path)), data, replacing)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise WarnbudgetError(f"cannot write {path}: {error.strerror}. It is unchanged.") from error


def _replace(path: Path, data: bytes, replacing: bytes | None) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise WarnbudgetError(f"cannot write {path}: it is read-only.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".warnbudget-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            with contextlib.suppress(OSError, AttributeError):  # Only some users and systems may.
                os.chown(draft, path.stat().st_uid, path.stat().st_gid)
            shutil.copymode(path, draft)
        if replacing is not None and path.read_bytes() != replacing:
            raise WarnbudgetError(f"{path} changed while warnbudget ran, so it was not written. Run again.")
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
