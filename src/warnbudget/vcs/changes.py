"""What a change did to a checkout, and where sites lie in it."""

import os
from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from warnbudget.model.site import Diagnostic, Site
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import Roots, is_absolute
from warnbudget.vcs import git
from warnbudget.vcs.diff import diff
from warnbudget.vcs.worktree import WorkTreeDiff

_Value = TypeVar("_Value")
# More lines than any file has.
_FAR = 1 << 40
_MOST_DELETIONS = 20
_DEEPEN = "Run `git fetch --unshallow`, or check out with fetch-depth: 0 (GitHub) or GIT_DEPTH: 0 (GitLab)."


@dataclass(frozen=True)
class Changes:
    """How a work tree differs from a commit. A `str` path is relative to the root, like a site's."""

    # Each file's changed lines, in order. An empty range stands where lines were only removed.
    lines: Mapping[str, Sequence[range]]
    top: Path = Path()
    base: str = ""
    files: frozenset[str] = frozenset()
    renames: Mapping[str, str] = field(default_factory=dict)
    # What each changed or deleted file held at the base, by absolute path. None for a new one.
    before: Mapping[Path, bytes | None] = field(default_factory=dict)
    # Where each renamed file was at the base, by absolute path.
    moved_from: Mapping[Path, Path] = field(default_factory=dict)
    # A renamed file is in neither of these.
    added: frozenset[str] = frozenset()
    deleted: frozenset[str] = frozenset()

    def content_at_base(self, file: Path) -> bytes | None:
        """What the file held at the merge base, under its name then. None if it is new."""
        # The path may have become a link, or lead to another file than it did, so its own name comes first.
        file = file if self.before.get(file) is not None else file.resolve()
        old_name = self.moved_from.get(file, file)
        return self.before[old_name] if old_name in self.before else file.read_bytes()

    def holds(self, path: str | None) -> bool:
        """Whether this is a file of the checkout, so that a change to it would be seen."""
        return path in self.files

    def touch(self, place: Diagnostic) -> bool:
        return place.line is not None and any(place.line in span for span in self._spans_around(place))

    def distance(self, site: Site) -> int:
        """How many lines the site is from the change. The nearer, the more likely that the change caused it.

        Sites in unchanged files come last, and among those, the ones whose unit changed come first.
        """
        if any(map(self.touch, (*site.notes, *site.chain))):
            return 0
        if spans := self._spans_around(site):
            line = site.line or 0
            return min(max(span.start - line, line - span.stop + 1, 1) for span in spans)
        return _FAR if site.unit in self.lines else 2 * _FAR

    def _spans_around(self, place: Diagnostic) -> Sequence[range]:
        spans = self.lines.get(place.path or "", ())
        below = bisect_right(spans, place.line or 0, key=lambda span: span.start)
        return spans[max(below - 2, 0) : below + 1]


def since(ref: str, roots: Roots) -> Changes:
    """Compare the project's work tree with its merge base with `ref`."""
    top = git.top_of(roots.top)
    base = _merge_base(top, ref)
    tree = WorkTreeDiff(top, base)
    if tree.unfetched:
        path, commit = tree.unfetched[0]
        raise WarnbudgetError(
            f"--since {ref}: the submodule {path} lacks the commit that it had then. "
            f"Run `git fetch origin {commit}` in it."
        )
    modified, deleted = tree.modified(), tree.old_contents(tree.deleted)
    edited, renames = diff(
        modified | deleted, _contents(tree, [*modified, *_rename_candidates(tree, deleted)])
    )
    lines = {path: [range(_FAR)] for path in tree.added} | edited
    before: dict[str, bytes | None] = {**dict.fromkeys(tree.added), **modified, **deleted}

    def named_as_sites(paths: Iterable[str]) -> frozenset[str]:
        return frozenset(name for path in paths for name in _site_names(path, top, roots))

    return Changes(
        lines=_with_site_names(_through_links(tree, lines), top, roots),
        top=top,
        base=base,
        files=named_as_sites(_through_links(tree, dict.fromkeys(tree.files))),
        renames=_renames_with_site_names(renames, top, roots),
        before={top / path: content for path, content in before.items()},
        moved_from={top / new: top / old for old, new in renames.items()},
        added=named_as_sites(set(tree.added).difference(renames.values())),
        deleted=named_as_sites(deleted.keys() - renames.keys()),
    )


def renames_since_last_change(file: Path, roots: Roots, missing: Iterable[Path]) -> dict[str, str]:
    """The new name of each file that moved since the last commit of `file`. Empty where git cannot say.

    The `missing` files are also looked for in older commits, since the last one may have updated only another
    config of the budget.
    """
    try:
        top = git.top_of(file.resolve().parent)
        tree = WorkTreeDiff(top, git.last_change_of(file, top))
        renames = _renames(tree)
        inside = (
            path.relative_to(top).as_posix()
            for path in map(Path.resolve, missing)
            if path.is_relative_to(top)
        )
        older = set(inside).difference(tree.deleted)
        for commit in _commits_that_deleted(top, older):
            earlier = _renames(WorkTreeDiff(top, f"{commit}^"))
            renames = {old: new for old, new in earlier.items() if old in older} | renames
    except WarnbudgetError:
        return {}
    return _renames_with_site_names(renames, top, roots)


def _renames(tree: WorkTreeDiff) -> dict[str, str]:
    deleted = tree.old_contents(tree.deleted)
    return diff(deleted, _contents(tree, _rename_candidates(tree, deleted)))[1]


def _commits_that_deleted(top: Path, paths: Collection[str]) -> list[str]:
    if not paths:
        return []
    listed = os.fsencode("HEAD\n--\n" + "".join(f":(literal){path}\n" for path in paths))
    options = [
        "--format=%H",
        "--no-patch",
        "--no-renames",
        "--no-follow",
        "--diff-filter=D",
        f"-{_MOST_DELETIONS}",
    ]
    return git.run_or_raise(top, "log", *options, "--stdin", stdin=listed).decode().split()


def _merge_base(top: Path, ref: str) -> str:
    commit = git.commit_of(top, ref)
    if commit is None:
        cure = _DEEPEN if git.is_shallow(top) else "Check its spelling, or run `git fetch` to get it."
        raise WarnbudgetError(f"--since {ref}: git knows no such commit. {cure}")
    base = git.run(top, "merge-base", commit, "HEAD")
    if base is None:
        shallow = git.is_shallow(top)
        cure = f"This clone is shallow. {_DEEPEN}" if shallow else "Name the branch that this one left."
        raise WarnbudgetError(f"--since {ref}: it has no commit in common with HEAD. {cure}")
    return base.decode().strip()


def _rename_candidates(tree: WorkTreeDiff, deleted: Mapping[str, bytes]) -> list[str]:
    """The added files that may be a deleted one renamed. A far larger one, such as a log, is not read."""
    most = 2 * max(map(len, deleted.values()), default=0)
    return [path for path in tree.added if most and (tree.top / path).stat().st_size <= most]


def _contents(tree: WorkTreeDiff, paths: Iterable[str]) -> dict[str, bytes]:
    return {path: tree.content(path) for path in paths}


def _through_links(tree: WorkTreeDiff, by_path: dict[str, _Value]) -> dict[str, _Value]:
    """Add each file under its links' names too. Units and older snapshots name files that way."""
    linked = {}
    for link in tree.links:
        target = os.path.relpath(os.path.realpath(tree.top / link), tree.top)
        if target in by_path:
            linked[link] = by_path[target]
        elif (tree.top / target).is_dir():
            prefix = "" if target == "." else f"{target}/"
            inside = (path for path in by_path if path.startswith(prefix))
            linked |= {f"{link}/{path.removeprefix(prefix)}": by_path[path] for path in inside}
    return linked | by_path


def _site_names(path: str, top: Path, roots: Roots) -> list[str]:
    """The paths that a site in this file may have. `path` is git's, which starts at the top of the checkout.

    A file outside --root has two: its absolute path, and git's.
    """
    name = os.fsencode(path).decode(errors="replace")
    local = roots.resolve(f"{top}/{name}")
    return [local, name] if is_absolute(local) else [local]


def _with_site_names(by_path: Mapping[str, _Value], top: Path, roots: Roots) -> dict[str, _Value]:
    # If git's path of one file equals the root-relative path of another, the latter goes last to win.
    names = {path: _site_names(path, top, roots) for path in by_path}
    return {names[path][index]: by_path[path] for index in (-1, 0) for path in by_path}


def _renames_with_site_names(renames: Mapping[str, str], top: Path, roots: Roots) -> dict[str, str]:
    return {
        _site_names(old, top, roots)[index]: _site_names(new, top, roots)[index]
        for index in (-1, 0)
        for old, new in renames.items()
    }
