"""What was judged, for the top of a report. A fact with no value is left out."""

from collections.abc import Sequence
from typing import NamedTuple

from warnbudget.model.snapshot import Snapshot
from warnbudget.report.views.gate import Gate
from warnbudget.support.words import count, listing
from warnbudget.vcs import origin
from warnbudget.vcs.repository import Repository


class Fact(NamedTuple):
    name: str
    text: str
    link: str | None = None


def of_repository(repository: Repository) -> list[Fact]:
    remote, commit = repository.remote, repository.commit
    facts = [Fact("Project", repository.project, remote.url if remote and remote.service else None)]
    if commit:
        changes = ", with uncommitted changes" * origin.has_changes(repository.top)
        facts.append(Fact("Commit", commit[:10] + changes, remote.of_commit(commit) if remote else None))
    return facts


def of_lane(gate: Gate) -> list[Fact]:
    snapshot, budgeted = gate.verdict.snapshot, gate.verdict.budget.compiler
    compiler = _compilers(snapshot) or "not shown"
    if budgeted and budgeted.name != compiler:
        compiler += f" (the budget's is {budgeted.name})"
    facts = [
        Fact("Inputs", _inputs(gate.invocation.inputs)),
        Fact("Compiler", compiler),
        Fact("Config", gate.config),
        Fact("Target", gate.proof.target or listing(sorted(snapshot.targets_seen), 10)),
        Fact("Units", f"{len(snapshot.units):,}" if snapshot.units else ""),
        Fact("New means", _novelty(gate)),
    ]
    return [fact for fact in facts if fact.text]


def of_build(name: str, inputs: Sequence[str], snapshot: Snapshot) -> Fact:
    parts = [
        _inputs(inputs),
        _compilers(snapshot),
        count(len(snapshot.units), "unit") if snapshot.units else "",
    ]
    return Fact(name, ", ".join(filter(None, parts)))


def _inputs(names: Sequence[str]) -> str:
    return listing("standard input" if name == "-" else name for name in names)


def _compilers(snapshot: Snapshot) -> str:
    return listing(each.name for each in snapshot.compilers)


def _novelty(gate: Gate) -> str:
    if gate.verdict.new_sites is None:
        return ""
    if not gate.since:
        return "not in the baseline"
    return f"not there at {gate.since}" if gate.novelty_is_exact else f"on a line changed since {gate.since}"
