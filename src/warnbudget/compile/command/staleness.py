"""Whether compile_commands.json describes this checkout as it is now."""

import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from warnbudget.compile.command import generators
from warnbudget.compile.command.applied import applied_records
from warnbudget.compile.command.database import Database, load
from warnbudget.compile.command.generators import generator_of
from warnbudget.model.problem import Problem, ProblemKind
from warnbudget.support.files import is_generated
from warnbudget.support.paths import Roots, normalize
from warnbudget.support.words import listing

# CMake writes its own files just after the database.
_GENERATING_SECONDS = 60
_BUILD_FILES = ("CMakeLists.txt", "meson.build", "BUILD.bazel", "Makefile", "GNUmakefile", "makefile")


def checked(build: Path, roots: Roots, refresh: bool = False) -> Database:
    """The build's database, with its `problems` and `doubts` filled in."""
    database = load(build)
    home = Path(database.home)
    # This comes first, since regenerating a copied build folder would write in the original.
    if elsewhere := _other_checkout(database, roots):
        return replace(database, problems=(Problem(elsewhere, ProblemKind.OTHER_CHECKOUT),))
    changes = _changes(home, roots, counts_our_files=refresh)
    if changes and refresh:
        generators.regenerate(home)
        database, changes = load(build), _changes(home, roots, counts_our_files=False)
    if changes:
        cure = (
            "Regenerating did not help: check the file's date" if refresh else "Add --refresh, or build first"
        )
        stale = f"{_name(database.path, roots)} is out of date: {listing(changes, 3)} changed. {cure}"
        return replace(database, problems=(Problem(stale, ProblemKind.STALE_DATABASE),))
    return replace(database, doubts=tuple(_doubts(database, roots, tool_answered=changes is not None)))


def configure_inputs(home: str | Path) -> frozenset[str]:
    """The real paths of the files that the last configure read. Empty if the folder does not record them."""
    record = generators.configure_record(Path(home))
    return frozenset(map(os.path.realpath, record.inputs if record else ()))


def _changes(home: Path, roots: Roots, counts_our_files: bool) -> list[str] | None:
    """What would make the build tool regenerate. None if we cannot ask it."""
    record = generators.configure_record(home)
    if record is None:
        return None
    made = record.output.stat().st_mtime_ns
    changed = [path for path in record.inputs if not path.exists() or path.stat().st_mtime_ns > made]
    names = [
        _name(path, roots) for path in changed if counts_our_files or not _can_apply_ourselves(path, home)
    ]
    if names:
        return list(dict.fromkeys(names))
    globs_changed = generators.globs_changed(home)
    if globs_changed is None:
        return None
    return ["the list of files that CMake globs"] if globs_changed else []


def _can_apply_ourselves(path: Path, home: Path) -> bool:
    """Whether `suppress` generated this file. We can then apply its new options without the build tool."""
    return path.exists() and is_generated(path) and os.path.realpath(path) in applied_records(home)


def _doubts(database: Database, roots: Roots, tool_answered: bool) -> Iterator[str]:
    """Only a remark, since a build file can change without changing any command."""
    home, made = Path(database.home), database.path.stat().st_mtime
    generator = generator_of(home)
    # A generator that no longer exports its commands leaves the old database behind.
    candidates = [home / "build.ninja", home / "Makefile"]
    deadlines = dict.fromkeys(candidates, made + _GENERATING_SECONDS if generator else made)
    if not tool_answered:
        source_folders = map(Path, {os.path.dirname(entry.file) for entry in database.entries})
        folders = {folder for start in source_folders for folder in (start, *start.parents)[:-1]}
        names = _BUILD_FILES[:2] if generator else _BUILD_FILES
        deadlines |= {folder / name: made for folder in sorted(folders) for name in names}
    for file, deadline in deadlines.items():
        if os.path.isfile(file) and file.stat().st_mtime > deadline:
            yield (
                f"{_name(database.path, roots)} is older than {_name(file, roots)}, "
                f"so it may be out of date. {_how_to_remake(database, file, roots)}"
            )
            return


def _how_to_remake(database: Database, newer: Path, roots: Roots) -> str:
    home = Path(database.home)
    folder, file = (shlex.quote(_name(path, roots)) for path in (home, database.path))
    if generator_of(home) == "cmake":
        command = f"cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON {folder}"
    elif generator_of(home) == "meson":
        command = f"meson setup --reconfigure {folder}"
    elif newer.name == "build.ninja":
        command = f"ninja -C {folder} -t compdb > {file}"
    elif newer.suffix == ".bazel":
        command = "bazel run @hedron_compile_commands//:refresh_all"
    else:
        return f"Make it again, adding this build's arguments for make: `bear --output {file} -- make -B`"
    return f"Make it again: `{command}`"


def _other_checkout(database: Database, roots: Roots) -> str | None:
    """A build folder keeps absolute paths, so after `cp -a` it still compiles the original's files."""
    name, home = _name(database.path, roots), Path(database.home)
    if other := _checkout_of([entry.file for entry in database.entries], roots, database.home):
        return (
            f"{name} compiles the files of another checkout, {other}, and not those in {roots.top}. "
            "Configure a new build folder here"
        )
    configured_as = generators.cmake_setting(home, "CMAKE_CACHEFILE_DIR")
    if configured_as and os.path.realpath(configured_as) != database.home:
        return f"{name} is in a copy of the build folder {configured_as}. Configure a new build folder here"
    return None


def _checkout_of(sources: Sequence[str], roots: Roots, home: str) -> Path | None:
    """The other checkout's top folder, if no source is in our project but we have a file of the same name."""
    own = [source for source in sources if not source.startswith(os.path.join(home, ""))] or sources
    other = None
    for source in map(Path, own):
        if _is_in_project(source, roots):
            return None
        for top in () if other else reversed(source.parents):
            twin = roots.top / source.relative_to(top)
            if os.path.isfile(twin) and os.path.realpath(twin) != os.path.realpath(source):
                other = top
                break
    return other


def _is_in_project(source: Path, roots: Roots) -> bool:
    """A worktree may lie inside the root, as in .worktrees/topic, and is another checkout all the same."""
    for spelled in (normalize(str(source)), os.path.realpath(source)):
        if (relative := roots.relative(spelled)) != spelled:
            return not any(os.path.exists(roots.top / up / ".git") for up in Path(relative).parents[:-1])
    return False


def _name(path: Path, roots: Roots) -> str:
    return roots.resolve(str(path))
