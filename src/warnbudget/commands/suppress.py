"""Proposing, proving, recording and rendering suppressions."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.user_values import real_reason
from warnbudget.commands.check import judge
from warnbudget.model.compiler import Compiler, parse_compiler
from warnbudget.model.flags import parse_flag
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.budget_update import Update
from warnbudget.project.project import Project
from warnbudget.project.suppressing import generated_files as generated
from warnbudget.project.suppressing.proposing import read_input
from warnbudget.project.warnings.inputs import Input, Source, identify, open_project
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.suppressions.advice import about_proposal, after_verifying
from warnbudget.suppressions.entries import with_entries
from warnbudget.suppressions.formats import drift
from warnbudget.suppressions.formats.table import DEFAULT, FORMATS
from warnbudget.suppressions.plan import Plan, make_plan
from warnbudget.suppressions.propose import Proposer, SuppressionProposal, propose
from warnbudget.suppressions.request import SuppressRequest, checked_request
from warnbudget.suppressions.saving import SaveTarget
from warnbudget.verdict.model import Verdict

if TYPE_CHECKING:
    from warnbudget.suppressions.in_place.wrap_headers import Wrapping
    from warnbudget.suppressions.verify import Verification


@dataclass(frozen=True)
class Suppressions:
    # In the chosen format. None if `verification` did not pass.
    text: str | None
    remarks: tuple[str, ...]
    # Remarks on how to use the text, and on what it leaves out.
    notes: tuple[str, ...] = ()
    # The input's, if there was one.
    verdict: Verdict | None = None
    verification: "Verification | None" = None
    saved: Update | None = None
    format: str = DEFAULT

    def drift(self, path: PathLike) -> str | None:
        """How the file differs from the text, as words to follow its name. None if it has the same effect."""
        data = generated.read_generated(Path(path))
        if data is None:
            return "is missing"
        is_same = drift.has_same_effect(drift.as_text(data), self.text or "", FORMATS[self.format])
        return None if is_same else "has drifted from the budget"

    def is_in(self, path: PathLike) -> bool:
        """Whether the file already holds the text, comments included."""
        data = generated.read_generated(Path(path))
        return data is not None and drift.as_text(data) == self.text

    def lost_from(self, path: PathLike | None) -> list[str]:
        """A remark if the file was made with --demote-budgeted, and the text that replaces it is not."""
        option = "--demote-budgeted"
        old = drift.as_text((path and generated.read_generated(Path(path))) or b"")
        is_lost = option in old.partition("\n")[0] and option not in (self.text or "").partition("\n")[0]
        return [f"{path} was made with {option}, and now is not"] if is_lost else []


def suppress(
    source: "Source | None" = None,
    *,
    budget: PathLike | None = None,
    format: str = DEFAULT,
    language: str | None = None,
    flags: Sequence[str] = (),
    everything: bool = False,
    mode: str | None = None,
    scope: str | None = None,
    reason: str | None = None,
    expires: date | None = None,
    save: bool = False,
    demote_budgeted: bool = False,
    verify: bool = False,
    verify_all: bool = False,
    compilers: Sequence[str] = (),
    remember: PathLike | None = None,
    all_lanes: bool = False,
) -> Suppressions:
    """Render the budget's suppressions, with more for what a new compiler caused in `source`.

    The arguments are the options of `warnbudget suppress`: `everything` is --all, `compilers` is --with, and
    `remember` is the FILE of `-o FILE --remember`, which is written too.
    """
    given, verify = Input.of(source or Input()), verify or verify_all
    request = checked_request(format, language, flags, everything, mode, scope, reason, expires)
    project = open_project(budget, [given])
    asks_for_more = any([flags, everything, mode, scope, reason, expires, save])
    _refuse_options_that_lack_input(project, given, asks_for_more, verify, bool(compilers or all_lanes))
    if save and not (reason and real_reason(reason)):
        raise WarnbudgetError("--save needs --reason TEXT.")
    proposes = bool(given.logs or asks_for_more or (given.has_folder and not verify))
    if save or remember or not proposes:
        project.require_budget()
    plan_for = _planner(project, given, demote_budgeted, language)

    # --verify compiles only the files that a log's sites call for, so the build is not surveyed as well.
    reading = replace(given, build=None) if verify and given.logs else given
    request = replace(request, everything=everything or not (project.budget or flags))
    proposer, target = _proposer(project, reading if proposes else None, request)
    proposal = propose(proposer)
    remarks = list(about_proposal(proposal, demote_budgeted)) if proposes else []
    result = Suppressions(None, (), verdict=proposal.verdict if proposes else None, format=format)

    if verify:
        proof, said = _verify(project, given, proposal, plan_for, format, compilers, verify_all, all_lanes)
        result, remarks = replace(result, verification=proof), [*remarks, *said]
        if not proof.passed:
            return replace(result, remarks=tuple(remarks))
        proposal = replace(proposal, budget=proof.budget, chosen=(*proposal.chosen, *dict(proof.added)))

    shown, kept = with_entries(project.configs, proposal.budget.suppress), project.configs
    if save and any(flag in proposal.budget.suppress for flag in proposal.chosen):
        kept, said = target.saved(proposal)
        shown, remarks = kept, [*remarks, *said]
    elif save:
        remarks.append("there is no suppression to save")
    elif project.budget and shown != kept:
        remarks.append("this is only a proposal. Add --save --reason TEXT to record it in the budget")
    plan = plan_for(shown)
    text, notes = FORMATS[format].render(plan)
    if remember:
        kept = generated.remembering(kept, generated.entry_for(project, kept, remember, format, plan, text))
    saved = generated.save_budget(project, kept) if remember or kept is not project.configs else None
    remarks += generated.remarks_if_ignored(remember) if remember else []
    return replace(result, text=text, remarks=tuple(remarks), notes=(*plan.remarks, *notes), saved=saved)


def suppress_in_place(
    source: "Source | None" = None,
    *,
    budget: PathLike | None = None,
    flags: Iterable[str] = (),
    everything: bool = False,
    reason: str | None = None,
    expires: date | None = None,
    compilers: Iterable[str] = (),
    write: bool = True,
    today: date | None = None,
    all_lanes: bool = False,
) -> "Wrapping":
    """What `warnbudget suppress --in-place` does. `source` is a build, and `write=False` is --diff."""
    from warnbudget.project.lanes.build import Build
    from warnbudget.project.lanes.for_proof import open_lanes
    from warnbudget.suppressions.in_place.wrap_headers import wrap_headers

    given = Input.of(source if isinstance(source, Input | Build | Snapshot) else Build(source))
    project = open_project(budget, [given])
    if not _has_commands(project, given):
        raise WarnbudgetError("--in-place needs -p BUILD, to prove its edits with.")
    named = tuple(map(parse_flag, flags))
    request = SuppressRequest(
        named, everything or not (project.budget or named), reason=reason, expires=expires
    )
    reading = replace(given, build=None) if given.logs else given
    proposer, _ = _proposer(project, None if named or request.everything else reading, request)
    configs = [given.config] if given.config else []
    with open_lanes(project, [given.build or Build(None)], configs, list(compilers), all_lanes) as opened:
        wrapping = wrap_headers(
            opened.session, opened.lanes, opened.sources, proposer, write, today or date.today()
        )
    return replace(wrapping, remarks=(*opened.remarks, *wrapping.remarks))


def _proposer(project: Project, given: Input | None, request: SuppressRequest) -> tuple[Proposer, SaveTarget]:
    """Read the input and judge it. With none, the proposer has a verdict on no warnings."""
    if given:
        snapshot, target = read_input(project, given)
    else:
        snapshot, target = Snapshot(), SaveTarget(project.configs, project.configs.shared, None)
    return Proposer(request, judge(snapshot, target.judged_against), target.others), target


def _verify(
    project: Project,
    given: Input,
    proposal: SuppressionProposal,
    plan_for: Callable[[BudgetConfigs], Plan],
    format: str,
    compilers: Sequence[str],
    every_file: bool,
    all_lanes: bool,
) -> tuple["Verification", list[str]]:
    from warnbudget.project.lanes.for_verify import open_verify_lanes
    from warnbudget.suppressions.verify import Verifier

    # The two halves of a push and a pop are proved as the one header that they amount to.
    output_format = FORMATS[format.removesuffix("-push").removesuffix("-pop")]
    log, configs = proposal.verdict.snapshot, project.configs
    only_for = None if output_format.probes else plan_for(configs).only_for
    # Debt and regressions were passed over on purpose, and must not be hidden to make the proof pass.
    not_to_hide = {*configs.debt, *(result.flag for result in proposal.verdict.over)} - {*proposal.chosen}
    with open_verify_lanes(project, given, log, compilers, only_for, all_lanes) as opened:
        verifier = Verifier(
            opened.session,
            opened.lanes,
            output_format,
            lambda budget: plan_for(with_entries(configs, budget.suppress)),
            # With no input nothing may be added, and the budget is proved as it stands.
            proposal.proposer.extended if log != Snapshot() else lambda budget, *_: budget,
        )
        sites = [site for site in log.sites if site.label in proposal.chosen and not every_file]
        proof = verifier.verify(proposal.budget, sites, not_to_hide)
    return proof, list(
        dict.fromkeys([*opened.remarks, *after_verifying(proof, log, configs, output_format.probes)])
    )


def _planner(
    project: Project, given: Input, demote_budgeted: bool, language: str | None
) -> Callable[[BudgetConfigs], Plan]:
    """Makes the plan for a budget, for the compiler and the language that the options ask for."""
    only_for = identify(given.compiler) if given.compiler else None
    language = language or _language_of(given.compiler, only_for)
    must_suit = project.configs.choose(given.config).compiler if given.config else None
    return lambda configs: replace(
        make_plan(configs, demote_budgeted),
        only_for=only_for,
        must_suit=must_suit,
        language=language,
    )


def _refuse_options_that_lack_input(
    project: Project, given: Input, asks_for_more: bool, verify: bool, names_lanes: bool
) -> None:
    if asks_for_more and not (given.logs or _has_commands(project, given)):
        raise WarnbudgetError(
            "--flag, --all, --mode, --scope, --save, --reason and --expires need a LOG or -p BUILD."
        )
    if verify and not _has_commands(project, given):
        raise WarnbudgetError("--verify needs -p BUILD, for the commands to compile with.")
    if names_lanes and not verify:
        raise WarnbudgetError("--with EXE and --all-lanes go with --verify or --in-place.")


def _has_commands(project: Project, given: Input) -> bool:
    return given.has_folder or any(config.build for config in project.configs)


def _language_of(driver: str | None, compiler: Compiler | None) -> str | None:
    """C for the driver `gcc`, and C++ for `g++`. A name such as gcc-12 stands for both."""
    if driver is None or compiler is None or compiler.family != "gcc":
        return None
    return "c++" if "++" in os.path.basename(driver) else None if parse_compiler(driver) else "c"
