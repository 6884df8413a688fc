"""Finding the project's files, and replacing one without ever leaving half of it."""

import contextlib
import os
import re
import shutil
import stat
import sys
import time
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import Roots, fold, is_absolute

_DESCRIPTOR = re.compile(r"(?:/dev|/proc/(\d+)(?:/task/\d+)?)/fd/(\d{1,9})")
_MOST_LINKS = 40
_LOCK_SECONDS = 10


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


def protect(inputs: Iterable[str | Path | None], outputs: Iterable[str | Path | None]) -> None:
    """Refuse, before any work, an output that would replace an input or another output, under any name.

    None and `-` stand for a standard stream. The file on standard input is always an input.
    """
    taken = {_identity(each): "read" for each in inputs if each and each != "-"}
    taken[_identity(0)] = "read, on standard input,"
    for output in [Path(each) for each in outputs if each and each != "-"]:
        if output.is_dir():
            raise WarnbudgetError(f"{output} is a directory; name a file to write.")
        identity = _identity(output)
        if identity and identity in taken:
            raise WarnbudgetError(
                f"{output} is also {taken[identity]} by this command; write to another file."
            )
        if not is_stream(output):
            taken[identity] = "written"


def is_stream(path: Path) -> bool:
    """Whether it is a device, a pipe, or a file that the shell has open for us, so that writing appends."""
    return _stream(path) is not None


def write_whole(path: Path, data: bytes, replacing: bytes | None = None, creating: bool = False) -> None:
    """Write atomically, through symbolic links and keeping the mode. A stream is appended to.

    With `replacing`, refuse if the file no longer holds those bytes; with `creating`, if it exists.
    """
    try:
        stream = _stream(path)
        if stream is None:
            _replace(Path(os.path.realpath(path)), data, replacing, creating)
        elif replacing is not None:
            raise WarnbudgetError(f"cannot edit {path}: it is an open stream. Name a plain file.")
        else:
            with open(stream, "ab", closefd=isinstance(stream, Path)) as opened:
                opened.write(data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise WarnbudgetError(f"cannot write {path}: {error.strerror}. It is unchanged.") from error


def _identity(file: str | Path | int) -> Hashable:
    """The same for all names of one file, hard links too. None for what has no content to lose."""
    try:
        status = os.stat(file)
    except OSError:
        return None if isinstance(file, int) else os.path.realpath(file)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _stream(path: Path) -> int | Path | None:
    """What to append to. Our own descriptor is best, since what is printed later then follows on."""
    name = os.path.join(os.getcwd(), path)
    for _ in range(_MOST_LINKS):
        folder = os.path.realpath(os.path.dirname(name))
        if found := _DESCRIPTOR.fullmatch(f"{folder}/{os.path.basename(name)}"):
            return int(found[2]) if found[1] in (None, str(os.getpid())) else path
        if not os.path.islink(name):
            break
        name = os.path.join(folder, os.readlink(name))
    identity = _identity(path)
    return path if identity is None else next((each for each in (1, 2) if _identity(each) == identity), None)


def _replace(path: Path, data: bytes, replacing: bytes | None, creating: bool) -> None:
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
        is_conditional = creating or replacing is not None
        with _locked(path.parent) if is_conditional else contextlib.nullcontext():
            if is_conditional and (path.read_bytes() if path.exists() else None) != replacing:
                raise WarnbudgetError(
                    f"{path} changed while warnbudget ran, so it was not written. Run again."
                )
            os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep other writers out. The lock is on the folder, so it leaves no file and ends with the process."""
    if sys.platform == "win32":
        yield
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        for _ in range(_LOCK_SECONDS * 100):
            if _try_lock(descriptor):
                yield
                return
            time.sleep(0.01)
        raise WarnbudgetError(f"another program keeps {folder} locked, so nothing was written. Run again.")
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        # Some network file systems cannot lock a folder. There the comparison alone has to do.
        return not isinstance(error, BlockingIOError)
    return True
