"""The stored form of a snapshot. Every later release must open version 1."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from warnbudget.model.compiler import VALID_NAME, Compiler
from warnbudget.model.flags import is_flag, is_number
from warnbudget.model.problem import Problem, ProblemKind
from warnbudget.model.site import Diagnostic, Edit, FixIt, Site, SiteKey
from warnbudget.model.snapshot import CONFIG_NAME, MOST_SHARDS, NewSiteKeys, Snapshot, refuse_too_many_sites
from warnbudget.model.unit import PrintedSite, Unit, UnitResult, merged_printed
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import Roots
from warnbudget.support.words import clip

VERSION = 1
_REQUIRED: Any = object()
_NONE = type(None)
_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_KEYS = re.compile(r'"(?:compiler|compilers|complete|incomplete_because|occurrences|sites|version)"\s*:')


def looks_like_snapshot(beginning: str) -> bool:
    return re.match(r'\s*\{\s*"', beginning) is not None and _KEYS.search(beginning) is not None


def diagnostic_to_json(record: Diagnostic) -> dict[str, Any]:
    return {"path": record.path, "line": record.line, "column": record.column, "message": record.message}


def site_to_json(site: Site) -> dict[str, Any]:
    optional = {
        "targets_uncertain": site.targets_uncertain,
        "spellings": list(site.spellings),
        "links": list(site.links),
        "chain": [diagnostic_to_json(step) for step in site.chain],
        "fixits": [
            {"note": fixit.note, "edits": [edit._asdict() for edit in fixit.edits]} for fixit in site.fixits
        ],
    }
    return {
        **diagnostic_to_json(site),
        "flag": site.flag,
        "severity": site.severity,
        "occurrences": site.occurrences,
        "targets": list(site.targets),
        "unit": site.unit,
        "source": site.source,
        "notes": [diagnostic_to_json(note) for note in site.notes],
        **{key: value for key, value in optional.items() if value},
    }


def to_json(snapshot: Snapshot) -> dict[str, Any]:
    """The document, with `sites` as an iterator so that a large one is never held twice."""
    options = snapshot.warning_options
    commands = sorted({result.options for result in snapshot.results if result.options is not None})
    optional = {
        "config": snapshot.config,
        "compiler_version": snapshot.compiler_version,
        "new_sites": snapshot.new_sites and _new_sites_to_json(snapshot.new_sites, snapshot.sites),
    }
    return {
        "version": VERSION,
        "complete": snapshot.complete,
        "incomplete_because": list(snapshot.incomplete_because),
        "compiler": snapshot.compiler and snapshot.compiler.name,
        "compilers": [asdict(compiler) for compiler in snapshot.compilers],
        "sites": map(site_to_json, snapshot.sites),
        "errors": [diagnostic_to_json(error) for error in snapshot.errors],
        "units": sorted(snapshot.units),
        "targets": sorted(snapshot.targets),
        "warning_options": None if options is None else sorted(options),
        "shards": [f"{index}/{total}" for index, total in sorted(snapshot.shards)],
        "syntax_only": snapshot.syntax_only,
        "remarks": list(snapshot.remarks),
        "problems": [problem_to_json(problem) for problem in snapshot.incomplete_because],
        "lists_every_unit": snapshot.lists_every_unit,
        "commands": [list(command) for command in commands],
        "results": _results_to_json(snapshot, commands),
        **{key: value for key, value in optional.items() if value},
    }


def _new_sites_to_json(new_sites: NewSiteKeys, sites: Sequence[Site]) -> dict[str, Any]:
    indexes = [index for index, site in enumerate(sites) if site.key in new_sites.keys]
    return {"merge_base": new_sites.merge_base, "sites": indexes}


def problem_to_json(problem: Problem) -> dict[str, Any]:
    return {"kind": problem.kind.value, "unit": problem.unit, "message": str(problem)}


def _results_to_json(snapshot: Snapshot, commands: list[tuple[str, ...]]) -> Iterator[dict[str, Any]]:
    site_at = {site.key: index for index, site in enumerate(snapshot.sites)}
    command_at = {command: index for index, command in enumerate(commands)}
    for unit, printed, compiled, compiler, options in snapshot.results:
        listed = [[site_at[site], target, times] for site, target, times in printed or () if site in site_at]
        yield {
            "names": unit.names,
            "source": unit.source,
            "output": unit.output,
            "compiled": compiled,
            "compiler": compiler and compiler.name,
            "command": None if options is None else command_at[options],
            "printed": None if printed is None else listed,
        }


def parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,5})/(\d{1,5})", text.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]) <= MOST_SHARDS:
        raise ValueError(f"'{clip(text, 40)}' is not a shard: write I/N with I from 1 to N, such as 2/4")
    return int(found[1]), int(found[2])


def from_json(text: str, name: str, roots: Roots) -> Snapshot:
    try:
        document = json.loads(text)
        version = _get(document, "version", int)
        if version != VERSION:
            raise WarnbudgetError(
                f"{name} is a version {version} snapshot, and this warnbudget reads version {VERSION}. "
                "Upgrade warnbudget."
            )
        return _snapshot(document, roots)
    except (ValueError, RecursionError) as error:
        raise WarnbudgetError(
            f"{name} is damaged, or is not what `parse --format json` or `survey` writes: {error}"
        ) from error


def _snapshot(document: dict[str, Any], roots: Roots) -> Snapshot:
    refuse_too_many_sites(len(_get(document, "sites", list)))
    sites = tuple(_site(site, roots) for site in document["sites"])
    shards = frozenset(parse_shard(shard) for shard in _texts(document, "shards"))
    reasons = _texts(document, "incomplete_because")
    if not _get(document, "complete", bool) and not reasons:
        reasons = ("the snapshot says that it is incomplete",)
    missing_shards = Snapshot(shards=shards).incomplete_because
    name = _get(document, "compiler", (str, _NONE), None)
    listed = _get(document, "compilers", list, []) or ([{"name": name}] if name else [])
    compilers = tuple(map(_compiler, listed))
    by_text = {str(problem): problem for problem in map(_problem, _get(document, "problems", list, []))}
    options = document.get("warning_options")
    return Snapshot(
        sites=sites,
        errors=tuple(Diagnostic(*_place(error, roots)) for error in _get(document, "errors", list, [])),
        problems=tuple(
            by_text.get(reason, Problem(reason)) for reason in reasons if reason not in missing_shards
        ),
        compilers=compilers,
        units=frozenset(map(roots.relative, _texts(document, "units"))),
        targets=frozenset(_texts(document, "targets")),
        warning_options=None if options is None else frozenset(_texts(document, "warning_options")),
        shards=shards,
        syntax_only=_get(document, "syntax_only", bool, False),
        remarks=_texts(document, "remarks"),
        results=tuple(_results(document, sites, compilers, roots)),
        lists_every_unit=_get(document, "lists_every_unit", bool, False),
        config=_matching(document, "config", CONFIG_NAME),
        compiler_version=_get(document, "compiler_version", (str, _NONE), None),
        new_sites=_new_sites(_get(document, "new_sites", (dict, _NONE), None), sites),
    )


def _new_sites(record: dict[str, Any] | None, sites: Sequence[Site]) -> NewSiteKeys | None:
    if record is None:
        return None
    indexes, merge_base = _get(record, "sites", list), _matching(record, "merge_base", _COMMIT)
    if not merge_base or not all(type(index) is int and 0 <= index < len(sites) for index in indexes):
        raise ValueError('"new_sites" has no "merge_base", or names a site that is not in "sites"')
    return NewSiteKeys(frozenset(sites[index].key for index in indexes), merge_base)


def _matching(record: Any, key: str, pattern: re.Pattern[str]) -> str | None:
    text: str | None = _get(record, key, (str, _NONE), None)
    if text is not None and not pattern.fullmatch(text):
        raise ValueError(f'"{key}" is {clip(json.dumps(text), 40)}')
    return text


def _problem(record: Any) -> Problem:
    kind = _get(record, "kind", str)
    # A later release may add kinds.
    known = next((member for member in ProblemKind if member.value == kind), ProblemKind.OTHER)
    return Problem(_get(record, "message", str), known, _get(record, "unit", (str, _NONE), None))


def _results(
    document: dict[str, Any], sites: Sequence[Site], compilers: Sequence[Compiler], roots: Roots
) -> Iterator[UnitResult]:
    commands = [_texts({"commands": command}, "commands") for command in _get(document, "commands", list, [])]
    keys = [site.key for site in sites]
    by_name = {compiler.name: compiler for compiler in compilers}
    for record in _get(document, "results", list, []):
        names = tuple(map(roots.relative, _texts(record, "names")))
        source, output, name = (_get(record, key, (str, _NONE)) for key in ("source", "output", "compiler"))
        command, printed = _get(record, "command", (int, _NONE)), _get(record, "printed", (list, _NONE))
        if not names or (command is not None and command >= len(commands)):
            raise ValueError('a result has no "names", or a "command" that is not in "commands"')
        yield UnitResult(
            Unit(names, source and roots.relative(source), output),
            None if printed is None else merged_printed(_printed(entry, keys) for entry in printed),
            _get(record, "compiled", bool),
            by_name.get(name) or _compiler({"name": name}) if name else None,
            None if command is None else commands[command],
        )


def _printed(record: Any, keys: Sequence[SiteKey]) -> PrintedSite:
    match record:
        case [int(site), str() | None as target, int(times)] if 0 <= site < len(keys) and times > 0:
            return PrintedSite(keys[site], target, times)
    raise ValueError(f'"printed" holds {clip(json.dumps(record), 40)}')


def _fixit(record: Any, roots: Roots) -> FixIt:
    edits = []
    for edit in _get(record, "edits", list):
        span = (_get(edit, key, int) for key in ("line", "column", "end_line", "end_column"))
        edits.append(Edit._make((roots.relative(_get(edit, "path", str)), *span, _get(edit, "text", str))))
    return FixIt(tuple(edits), _get(record, "note", (str, _NONE)))


def _compiler(record: Any) -> Compiler:
    name, base = _get(record, "name", str), _get(record, "base", str, "")
    added, removed = _texts(record, "added"), _texts(record, "removed")
    if not VALID_NAME.fullmatch(name) or not all(map(is_flag, added + removed)):
        raise ValueError(f"the compiler {clip(json.dumps(name), 40)} has a bad name or flag")
    return Compiler(name, base, added, removed)


def _site(record: Any, roots: Roots) -> Site:
    flag, occurrences = _get(record, "flag", (str, _NONE)), _get(record, "occurrences", int)
    if flag is not None and not (is_flag(flag) or is_number(flag)):
        raise ValueError(f"{clip(json.dumps(flag), 40)} is not a warning flag")
    if occurrences < 1:
        raise ValueError('"occurrences" is 0')
    unit = _get(record, "unit", (str, _NONE), None)
    severity = _get(record, "severity", str, "warning").strip().lower()
    if severity not in ("warning", "error", "fatal error", "internal compiler error"):
        raise ValueError(f'"severity" is {clip(json.dumps(severity), 40)}')
    return Site(
        *_place(record, roots),
        flag=flag,
        severity=severity,
        occurrences=occurrences,
        targets=tuple(sorted(_texts(record, "targets"))),
        unit=unit and roots.relative(unit),
        source=_get(record, "source", (str, _NONE), None),
        notes=tuple(Diagnostic(*_place(note, roots)) for note in _get(record, "notes", list, [])),
        chain=tuple(Diagnostic(*_place(step, roots)) for step in _get(record, "chain", list, [])),
        targets_uncertain=_get(record, "targets_uncertain", bool, False),
        spellings=_texts(record, "spellings"),
        links=_texts(record, "links"),
        fixits=tuple(_fixit(fixit, roots) for fixit in _get(record, "fixits", list, [])),
    )


def _place(record: Any, roots: Roots) -> tuple[str | None, int | None, int | None, str]:
    path = _get(record, "path", (str, _NONE))
    line, column = _get(record, "line", (int, _NONE)), _get(record, "column", (int, _NONE))
    return roots.relative(path) if path else None, line, column, _get(record, "message", str)


def _texts(record: Any, key: str) -> tuple[str, ...]:
    values = tuple(_get(record, key, list, []))
    if not all(isinstance(value, str) for value in values):
        raise ValueError(f'"{key}" holds something other than text')
    return values


def _get(record: Any, key: str, kinds: type | tuple[type, ...], default: Any = _REQUIRED) -> Any:
    value = record.get(key, default) if isinstance(record, dict) else _REQUIRED
    if value is _REQUIRED:
        raise ValueError(f'"{key}" is missing')
    if isinstance(value, bool):  # Python takes a bool for an int.
        is_bad_number = kinds is not bool
    else:
        is_bad_number = isinstance(value, int) and not 0 <= value < 1 << 53
    if is_bad_number or not isinstance(value, kinds):
        raise ValueError(f'"{key}" is {clip(json.dumps(value), 40)}')
    return value
