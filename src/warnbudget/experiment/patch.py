"""Applying a unified diff in memory."""

import codecs
import io
import os
import re
from collections.abc import Sequence
from pathlib import Path

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from warnbudget.experiment.source_change import SourceChange
from warnbudget.experiment.variant import read_file
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import clip

_NO_FILE = "/dev/null"
_GIT_PREFIX = re.compile(r"[abciow]/")
_LINK_OR_SUBMODULE = re.compile(r"^(?:index|new|old|deleted) .* 1[26]0000$", re.M)
# `--- ` starts the next file, and `-- ` is the signature of a mail.
_LINE_OF_A_HUNK = re.compile(r"(?!--- |-- ?$)[-+ ].")
# A context diff, a merge's combined diff, or colour. unidiff would take such a part for a comment.
_OTHER_FORMAT = re.compile(r"^(?:\*{15}|@@@ |\x1b\[)", re.M)
_NOT_UNIFIED = "it is not a unified diff, as `git diff --no-color` writes it, in UTF-8."


def apply_patch(patch: bytes, name: str, root: Path) -> SourceChange:
    """`name` is what messages call the patch. Its paths start at the root, or at the top of its checkout."""
    applier = _Applier(root)
    try:
        for file in _parse(patch):
            applier.apply(file)
    except WarnbudgetError as error:
        raise WarnbudgetError(f"--patch {name}: {error}") from None
    return SourceChange({}, applier.contents, applier.renames)


def _parse(patch: bytes) -> PatchSet:
    # Latin-1 keeps each byte as it is. Line endings make no difference to a compiler.
    text = patch.removeprefix(codecs.BOM_UTF8).decode("latin-1").replace("\r\n", "\n")
    if _OTHER_FORMAT.search(text):
        raise WarnbudgetError(_NOT_UNIFIED)
    lines = io.StringIO(text, newline="\n").readlines()
    try:
        files = PatchSet(lines)
    except UnidiffParseError as error:
        raise WarnbudgetError(f"it is damaged: {clip(str(error).strip(), 200)}") from None
    if not files and text.strip():
        raise WarnbudgetError(_NOT_UNIFIED)
    for hunk in (hunk for file in files for hunk in file):
        # unidiff skips lines past the counts in a hunk's header. Their changes would then go unproved.
        end = max((line.diff_line_no or 0 for line in hunk), default=len(lines))
        if end < len(lines) and _LINE_OF_A_HUNK.match(lines[end]):
            raise WarnbudgetError(f"it is damaged: line {end + 1} is past the length in its hunk's @@ line.")
    return files


class _Applier:
    def __init__(self, root: Path) -> None:
        self._root = root
        # By real path. None for a file that the patch deletes.
        self.contents: dict[str, bytes | None] = {}
        self.renames: dict[str, str] = {}
        checkouts = (folder for folder in (root, *root.parents) if (folder / ".git").exists())
        self._folders = list(dict.fromkeys([root, next(checkouts, root)]))

    def apply(self, file: PatchedFile) -> None:
        header = str(file.patch_info or "")
        old, new = self._paths(file, is_moved=bool(re.search(r"^(?:rename|copy) from ", header, re.M)))
        name = os.path.relpath(old or new or self._root, self._root)
        if file.is_binary_file or _LINK_OR_SUBMODULE.search(header):
            raise WarnbudgetError(
                f"{name} is a binary file, a link or a submodule. Apply the patch, then run `prove`."
            )
        data = read_file(old, self.contents) if old else b""
        if data is None:
            raise WarnbudgetError(f"it does not apply: there is no file {name}.")
        if new and new != old and read_file(new, self.contents) is not None:
            raise WarnbudgetError(
                f"it does not apply: it creates {os.path.relpath(new, self._root)}, which exists."
            )
        data = _with_hunks(data, file, name)
        if data and not new:
            raise WarnbudgetError(f"it does not apply: it deletes {name}, which has other lines now.")
        if old and old != new and "\ncopy from " not in header:
            self.contents[old] = None
            self.renames |= {old: new} if new else {}
        if new:
            self.contents[new] = data

    def _paths(self, file: PatchedFile, is_moved: bool) -> tuple[str | None, str | None]:
        """The file before and after. None for a file that the patch creates or deletes."""
        old, new = (self._candidates(name) for name in (file.source_file, file.target_file))
        if old and new and not is_moved:
            old = new = [*new, *old]  # As in `diff -u a.c.orig a.c`.
        return self._choose(old), self._choose(new)

    def _candidates(self, name: str) -> list[str]:
        """The real paths that a name in the patch can mean, the likeliest first."""
        spelled = name.encode("latin-1")
        if name.startswith('"'):  # git quotes a name with unusual characters, as C does.
            spelled = spelled[1:-1].decode("unicode_escape").encode("latin-1", errors="replace")
        name = os.fsdecode(spelled.replace(b"\0", b"?"))
        first, _, rest = name.partition("/")
        names = [name, rest] if rest and first not in ("", "..") else [name]
        names = names[::-1] if _GIT_PREFIX.match(name) else names
        paths = [os.path.realpath(folder / name) for name in names for folder in self._folders]
        return [] if name == _NO_FILE else paths

    def _choose(self, candidates: Sequence[str]) -> str | None:
        if not candidates:
            return None
        existing = (path for path in candidates if path in self.contents or os.path.isfile(path))
        in_a_folder = (path for path in candidates[: len(self._folders)] if Path(path).parent.is_dir())
        path = next(existing, None) or next(in_a_folder, candidates[0])
        if not Path(path).is_relative_to(self._root):
            raise WarnbudgetError(f"it reaches {path}, which is outside the root {self._root}.")
        return path


def _with_hunks(data: bytes, hunks: Sequence[Hunk], name: str) -> bytes:
    lines = io.BytesIO(data).readlines()
    bare = [line.rstrip(b"\r\n").decode("latin-1") for line in lines]
    result: list[bytes] = []
    copied = 0
    for hunk in hunks:
        old = [line.value.rstrip("\r\n") for line in hunk if line.is_removed or line.is_context]
        start = _find(old, bare, hunk.source_start - bool(old), copied)
        if start is None:
            new = [line.value.rstrip("\r\n") for line in hunk if line.is_added or line.is_context]
            is_applied = new and _find(new, bare, 0, 0) is not None
            hint = " It seems to be applied already." if is_applied else ""
            raise WarnbudgetError(
                f"it does not apply: the hunk at line {hunk.source_start} does not match {name}.{hint}"
            )
        result += lines[copied:start]
        copied = start
        for previous, line in zip([None, *hunk], hunk, strict=False):
            if line.is_added or line.is_context:
                result.append(line.value.encode("latin-1") if line.is_added else lines[copied])
            elif line.line_type == "\\" and previous and previous.is_added:  # No newline at end of file.
                result[-1] = result[-1].removesuffix(b"\n")
            copied += line.is_removed or line.is_context
    return b"".join(result + lines[copied:])


def _find(wanted: list[str], lines: list[str], expected: int, first: int) -> int | None:
    """The index nearest to `expected`, from `first` on. Like git, we let a hunk move but not differ."""
    starts = sorted(range(first, len(lines) - len(wanted) + 1), key=lambda start: abs(start - expected))
    return next((start for start in starts if lines[start : start + len(wanted)] == wanted), None)
