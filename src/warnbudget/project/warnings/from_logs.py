"""Reading logs and snapshots, and telling which lane each one is from."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import chain
from typing import NoReturn

from warnbudget.logs.input.source import STDIN, OnProgress, describe
from warnbudget.model.compiler import Compiler, most_specific
from warnbudget.model.options import defining_options
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.project.project import Project
from warnbudget.project.warnings.inputs import Input, identify_with_version
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike, Roots, is_absolute, normalize
from warnbudget.support.words import listing

_Log = PathLike | Snapshot
_log = logging.getLogger(__name__)


def read_together(project: Project, given: Input, newest_wins: bool = False) -> Snapshot:
    """All the logs as one build, whatever lanes they are from."""
    return _merged(given, _read_each(project, given), newest_wins)


def read_by_lane(project: Project, given: Input) -> list[tuple[Input, Snapshot]]:
    """A snapshot from `survey --config NAME` goes to that lane. All the other logs must be of one lane."""
    configs = project.configs.configs
    by_config: dict[str, list[tuple[_Log, Snapshot]]] = {}
    unnamed: list[_Log] = []
    # A budget with one config judges any snapshot by it, as it does any log.
    takes_any_name = len(configs) > 1 or project.budget is None

    def without_a_config() -> Iterator[tuple[_Log, Snapshot]]:
        # These are merged as they are read, so that many large logs are never in memory at once.
        for log, part in _read_each(project, given):
            if part.config and given.config is None and (takes_any_name or part.config in configs):
                by_config.setdefault(part.config, []).append((log, part))
            elif part.config in configs and given.config in configs and part.config != given.config:
                raise WarnbudgetError(
                    f"{_name(log)} was surveyed for the config {part.config}, and not for {given.config}."
                )
            else:
                unnamed.append(log)
                yield log, part

    parts = without_a_config()
    has_several_lanes = len(configs) > 1 or bool(given.config)
    rest = _merged(given, _of_one_lane(parts) if has_several_lanes else parts)
    if unnamed and len(by_config) > 1:
        raise WarnbudgetError(
            f"{_name(unnamed[0])} does not say which lane it is from, and the other inputs are from "
            f"{listing(by_config)}. Give each input as --lane NAME=FILE."
        )
    lanes = []
    for name, named in by_config.items():
        lane = replace(given, config=name, logs=[*(log for log, _ in named), *unnamed])
        with_rest = chain(named, [(log, rest) for log in unnamed[:1]])
        lanes.append((lane, _merged(replace(lane, logs=()), _of_one_lane(with_rest))))
    return lanes or [(given, rest)]


def _merged(given: Input, parts: Iterable[tuple[_Log, Snapshot]], newest_wins: bool = False) -> Snapshot:
    named, version = identify_with_version(given.compiler) if given.compiler else (None, None)
    snapshots = (_from_compiler(part, named) if named else part for _, part in parts)
    snapshot = merge([reduce(Snapshot.updated, snapshots)] if newest_wins else snapshots)
    if len(snapshot.compilers) > 1:
        names = listing(compiler.name for compiler in snapshot.compilers)
        given.say(f"the input mixes compilers: {names}. A config of the budget is for one")
    return replace(snapshot, compiler_version=version) if version else snapshot


def _read_each(project: Project, given: Input) -> Iterator[tuple[_Log, Snapshot]]:
    if not given.logs:
        raise WarnbudgetError("no log was given.")
    if given.names.count(STDIN) > 1:
        raise WarnbudgetError("- is given twice, and standard input can be read only once.")
    directory = None if given.build_dir is None else _build_directory(given.build_dir, project.roots)
    incomplete = []
    for log in given.logs:
        part = log if isinstance(log, Snapshot) else _read(given, os.fspath(log), project.roots, directory)
        incomplete += [_name(log)] if part.problems else []
        yield log, part
    if len(given.logs) > 1 and incomplete:
        given.say(f"incomplete: {listing(dict.fromkeys(incomplete))}")


def _read(given: Input, log: str, roots: Roots, directory: str | None) -> Snapshot:
    from warnbudget.logs.reader import read_input  # A build folder alone needs no log reader.

    size = os.path.getsize(log) if os.path.isfile(log) else None
    with given.progress() as show:
        progress: OnProgress | None = (lambda done: show(done or 0, size)) if show else None
        snapshot = read_input(log, roots, directory, given.tee, progress, given.processes)
    _log.debug(
        "%s: %d sites, %d units, compiler %s, %s",
        describe(log),
        len(snapshot.sites),
        len(snapshot.units),
        " and ".join(compiler.name for compiler in snapshot.compilers) or "not shown",
        "; ".join(snapshot.incomplete_because) or "complete",
    )
    return snapshot


def _of_one_lane(parts: Iterable[tuple[_Log, Snapshot]]) -> Iterator[tuple[_Log, Snapshot]]:
    """The same parts. Refuses two that have different compilers, or build one unit in different ways."""
    log_of_compiler: dict[Compiler, _Log] = {}
    seen_units: dict[str, tuple[frozenset[str], _Log]] = {}
    for log, part in parts:
        if compiler := part.main_compiler:
            for earlier, earlier_log in log_of_compiler.items():
                if earlier.differs_from(compiler):
                    _refuse_mixing(earlier_log, log, f"are from {earlier.name} and {compiler.name}")
            log_of_compiler.setdefault(compiler, log)
        units = {}
        for result in part.results:
            for key in result.unit.keys if result.options else ():
                units[key] = defining_options(result.options or ()), log
                options, earlier_log = seen_units.get(key, units[key])
                if options != units[key][0]:
                    _refuse_mixing(earlier_log, log, f"compile {result.unit.name} with different options")
        seen_units |= units
        yield log, part


def _refuse_mixing(first: _Log, second: _Log, sign: str) -> NoReturn:
    raise WarnbudgetError(
        f"{_name(first)} and {_name(second)} {sign}, so they are of two lanes. Give each as --lane NAME=LOG."
    )


def _name(log: _Log) -> str:
    return "a snapshot" if isinstance(log, Snapshot) else describe(os.fspath(log))


def _build_directory(given: PathLike, roots: Roots) -> str:
    """A folder of this checkout is made absolute. Any other is of the log's machine, and stays as typed."""
    typed, here = normalize(os.fspath(given)), normalize(os.path.abspath(given))
    return here if not is_absolute(typed) and roots.relative(here) != here else typed


def _from_compiler(snapshot: Snapshot, named: Compiler) -> Snapshot:
    """The snapshot with the compiler of --compiler in place of the one that the log shows."""
    same = [shown for shown in snapshot.compilers if shown.name == named.name and not named.base]
    others = [shown for shown in snapshot.compilers if shown.name != named.name and shown.differs_from(named)]
    remarks = [f"the log says {other.name}, and is taken as {named.name} as you asked" for other in others]
    results = snapshot.results
    if all(result.compiler is None or result.compiler.differs_from(named) for result in results):
        results = tuple(result._replace(compiler=None) for result in results)
    return replace(
        snapshot,
        compilers=most_specific([named, *same]),
        results=results,
        remarks=(*snapshot.remarks, *remarks),
    )
