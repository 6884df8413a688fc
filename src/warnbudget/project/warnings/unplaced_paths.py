"""Noticing that a log's paths are not those of the repository, so that `--since` would miss their sites."""

import os
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from warnbudget.compile.command.build_folder import is_build_folder
from warnbudget.model.problem import Problem, ProblemKind
from warnbudget.project.warnings.inputs import Input
from warnbudget.support.paths import is_absolute, names_a_file, normalize
from warnbudget.support.words import count
from warnbudget.vcs.changes import Changes
from warnbudget.verdict.proof import Proof

_MOST_GUESSES = 3


def unplaced_paths(changes: Changes, proof: Proof, given: Input) -> tuple[tuple[Problem, ...], Input | None]:
    """The problem, if there is one, and the same input with a --root or --build-dir that cures it."""
    unplaced = _unplaced(proof, changes, given)
    if not unplaced:
        return (), None
    path, changed = min(unplaced.items())
    placed = next(
        (guess for guess in _guesses(path, changed, given) if _places_all(guess, proof, changes)), None
    )
    cure = "Pass --build-dir with the folder that the build ran in, or --root with the checkout's place there"
    if placed:
        cure = f"--root {placed.roots[-1]}" if is_absolute(path) else f"--build-dir {placed.build_dir}"
        cure += " places them"
    sentence = f"--since cannot find {count(len(unplaced), 'path')} in the repository, such as {path}. {cure}"
    return (Problem(sentence, ProblemKind.UNPLACED),), placed


def _unplaced(proof: Proof, changes: Changes, given: Input) -> dict[str, list[str]]:
    """The paths that are no file of the checkout, each with the changed files that it could be."""
    by_name: dict[str, list[str]] = {}
    for changed in changes.lines:
        by_name.setdefault(posixpath.basename(changed), []).append(changed)
    unplaced = {}
    for path in {site.path for sites in proof.sites.values() for site in sites if names_a_file(site.path)}:
        if path and (alike := by_name.get(posixpath.basename(path))) and not changes.holds(path):
            is_outside = is_absolute(path) or path.startswith("../")
            may_be_a_copy = is_outside and any(path.endswith(f"/{name}") for name in alike)
            if may_be_a_copy or not given.exists(path):  # One that exists is generated, or a system header.
                unplaced[path] = alike
    return unplaced


def _guesses(path: str, changed: list[str], given: Input) -> Iterator[Input]:
    """Ways of reading the log that would make the path one of the changed files."""
    tail = path.replace("../", "")
    if is_absolute(path):
        for name in (name for name in changed if path.endswith(f"/{name}")):
            roots = [*(given.roots or [given.top]), path.removesuffix(f"/{name}")]
            yield replace(given, roots=roots, project=None)
        return
    for name in [name for name in changed if f"/{name}".endswith(f"/{tail}")][:_MOST_GUESSES]:
        folder = os.path.join(given.top, name.removesuffix(tail))
        for _ in range(path.count("../")):
            folder = os.path.join(folder, _likeliest_build_in(folder))
        yield replace(given, build_dir=normalize(os.path.relpath(folder)))


def _likeliest_build_in(folder: str) -> str:
    inside = sorted(Path(folder).glob("*"))
    built = (path.name for path in inside if is_build_folder(path) or os.path.exists(path / "build.ninja"))
    return next(built, "build")


def _places_all(guess: Input, proof: Proof, changes: Changes) -> bool:
    """A log that names its own directories ignores --build-dir, so it is read again to be sure."""
    if not all(map(os.path.isfile, guess.names)):
        return False
    snapshot = replace(guess, tee=None, say=lambda remark: None).read()
    return not _unplaced(replace(proof, snapshot=snapshot), changes, guess)
