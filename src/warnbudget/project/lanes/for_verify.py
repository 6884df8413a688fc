"""The lanes that `suppress --verify` compiles on, and how strictly."""

import contextlib
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace

from warnbudget.budget.model import Budget
from warnbudget.compile.command.applied import applied_records
from warnbudget.compile.session import CompileSession
from warnbudget.experiment.lane import Lane
from warnbudget.model.compiler import Compiler
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.lanes.build import Build
from warnbudget.project.lanes.for_proof import OpenLanes, open_lanes
from warnbudget.project.project import Project
from warnbudget.project.warnings.inputs import Input
from warnbudget.suppressions.reconfigure import reapplied


@contextlib.contextmanager
def open_verify_lanes(
    project: Project,
    given: Input,
    log: Snapshot,
    compilers: Sequence[str],
    only_for: Compiler | None,
    all_lanes: bool,
) -> Iterator[OpenLanes]:
    """Every lane of the budget, those of --with, and the compiler that wrote the log.

    `only_for` is the compiler of a list of options that is made for that one alone.
    """

    def is_wanted(config: Budget | None) -> bool:
        return not (only_for and config and config.compiler and config.compiler.differs_from(only_for))

    build = replace(given.build or Build(None), compiler=project.installed(given.compiler))
    configs = [given.config] if given.config else []
    with open_lanes(project, [build], configs, compilers, all_lanes, is_wanted) as opened:
        named = list(map(opened.session.compiler, compilers))

        def takes_part(lane: Lane) -> bool:
            if lane not in opened.chosen:
                return not lane.is_own or is_wanted(lane.config)
            # With --with, the folder's own compiler is tried only if --with or the budget names it too.
            return bool(build.compiler) or not named or lane.compiler in named or _is_in_budget(lane)

        lanes = list(filter(takes_part, opened.lanes))
        if not (compilers or build.compiler):
            lanes = _with_compiler(only_for or log.compiler, lanes, opened)
        extra, remarks = _under_werror(opened.chosen, log)
        opened.lanes = [_as_built(lane, extra, opened.session) for lane in lanes or opened.chosen]
        opened.remarks += remarks
        yield opened


def _is_in_budget(lane: Lane) -> bool:
    return lane.config is not None and lane.config.compiler is not None


def _with_compiler(wanted: Compiler | None, lanes: list[Lane], opened: OpenLanes) -> list[Lane]:
    """The log's compiler need not be any config's yet. It then runs the chosen folder's commands."""
    if wanted is None or wanted.is_vague or any(lane.compiler.name == wanted.name for lane in lanes):
        return lanes
    executable = opened.installed(wanted)
    if executable is None:
        opened.remarks.append(f"{wanted.name} was not tried, as it is not on PATH. Name it with --with")
        return lanes
    entries = [entry for lane in opened.chosen for entry in lane.entries]
    overrides = replace(opened.chosen[0].overrides, compiler=executable)
    others = [lane for lane in lanes if _is_in_budget(lane) or lane not in opened.chosen]
    return [Lane(opened.session.compiler(executable), entries, overrides, is_own=False), *others]


def _under_werror(lanes: Sequence[Lane], log: Snapshot) -> tuple[tuple[str, ...], list[str]]:
    """Options to add, and remarks. The database may be from a more lenient configuration than the log."""
    words = {
        word for lane in lanes for entry in lane.entries for word in (*entry.arguments, *lane.overrides.extra)
    }
    if "-Werror" in words:
        return (), []
    if any(site.is_fatal for site in log.sites) and not any(word.startswith("-Werror") for word in words):
        return ("-Werror",), [
            "warnings were fatal in the log and the database has no -Werror, so it is added"
        ]
    return (), ["the database has no -Werror, so other warnings cannot fail; --extra-arg=-Werror adds it"]


def _as_built(lane: Lane, extra: tuple[str, ...], session: CompileSession) -> Lane:
    """The lane without the options of the generated file on disk, which the new text is to replace."""
    entries, home = lane.entries, lane.entries[0].home
    for record in applied_records(home).values():
        entries = reapplied(entries, record, "", home, lambda _: lane.compiler)
    # A newer release must accept the project's options as they are. For any other compiler the project
    # would choose other options, so those that it lacks are left out.
    recorded = filter(shutil.which, {entry.compiler for entry in entries} if lane.overrides.compiler else ())
    foreign = not all(lane.compiler.is_same_or_newer_than(session.compiler(command)) for command in recorded)
    overrides = replace(lane.overrides, foreign=foreign, extra=(*lane.overrides.extra, *extra))
    return replace(lane, entries=entries, overrides=overrides)
