"""What was judged, for the top of a page. A fact with no value is left out."""

from collections.abc import Sequence
from typing import NamedTuple

from warnbudget.model.snapshot import Snapshot
from warnbudget.report.views.check.lane import LaneView
from warnbudget.support.words import count, listing
from warnbudget.vcs.repository import Repository


class Fact(NamedTuple):
    name: str
    text: str
    link: str | None = None


def of_repository(repository: Repository) -> list[Fact]:
    remote, commit = repository.remote, repository.commit
    facts = [Fact("Project", repository.project, remote.url if remote and remote.service else None)]
    if commit:
        changes = ", with uncommitted changes" if repository.has_changes else ""
        facts.append(Fact("Commit", commit[:10] + changes, remote.of_commit(commit) if remote else None))
    return facts


def of_lane(lane: LaneView) -> list[Fact]:
    snapshot, budgeted = lane.verdict.snapshot, lane.verdict.budget.compiler
    compiler = _compilers(snapshot) or "not shown"
    if budgeted and budgeted.name != compiler:
        compiler += f" (the budget's is {budgeted.name})"
    facts = [
        Fact("Inputs", _inputs(lane.invocation.inputs)),
        Fact("Compiler", compiler),
        Fact("Config", lane.config),
        Fact("Target", lane.proof.target or listing(sorted(snapshot.targets_seen), 10)),
        Fact("Units", f"{len(snapshot.units):,}" if snapshot.units else ""),
    ]
    if lane.result.novelty or lane.new_sites:
        facts.append(Fact("Compared with", lane.since))
    return [fact for fact in facts if fact.text]


def of_build(name: str, inputs: Sequence[str], snapshot: Snapshot) -> Fact:
    units = count(len(snapshot.units), "unit") if snapshot.units else ""
    return Fact(name, ", ".join(filter(None, [_inputs(inputs), _compilers(snapshot), units])))


def _inputs(names: Sequence[str]) -> str:
    return listing("standard input" if name == "-" else name for name in names)


def _compilers(snapshot: Snapshot) -> str:
    return listing(compiler.name for compiler in snapshot.compilers)
