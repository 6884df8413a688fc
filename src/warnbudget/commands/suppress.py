"""Proposing, proving, recording and rendering suppressions."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from warnbudget.budget import edit
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import DEMOTE, SILENCE
from warnbudget.commands.check import judge
from warnbudget.commands.update import Update
from warnbudget.commands.verify import verified
from warnbudget.model.compiler import Compiler, versioned
from warnbudget.model.flags import typed
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.budget_file import lanes_of, open_budget, optional_budget
from warnbudget.project.inputs import Input, Source, identify
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.support.words import listing
from warnbudget.suppressions.advice import advice
from warnbudget.suppressions.formats.table import DEFAULT, SYNTAXES
from warnbudget.suppressions.plan import Plan, make_plan, with_entries
from warnbudget.suppressions.propose import DIRECTORY, FILE, PROJECT, SuppressRequest, propose
from warnbudget.suppressions.saving import Destination
from warnbudget.suppressions.verify import Verification
from warnbudget.verdict.model import Verdict

MODES, SCOPES, LANGUAGES = (SILENCE, DEMOTE), (PROJECT, DIRECTORY, FILE), ("c", "c++")
_MOST_GENERATED_BYTES = 64 << 20


@dataclass(frozen=True)
class Suppressions:
    # In the chosen format. None if `verification` did not pass.
    text: str | None
    remarks: tuple[str, ...]
    # On how to use the text, and what it leaves out.
    notes: tuple[str, ...] = ()
    # The input's, if there was one.
    verdict: Verdict | None = None
    verification: Verification | None = None
    saved: Update | None = None

    def drift(self, path: PathLike) -> str | None:
        """How the file differs from the text, as words to follow its name. None if it is up to date."""
        if not os.path.isfile(path):
            return "is missing"
        # git may have checked the file out with CRLF.
        is_same = _read(path).splitlines() == (self.text or "").encode().splitlines()
        return None if is_same else "has drifted from the budget"

    def lost_from(self, path: PathLike | None) -> list[str]:
        """What a file has that writing the text over it would take away by mistake."""
        option = "--demote-budgeted"
        had_it = path and os.path.isfile(path) and option.encode() in _read(path)[:300]
        return (
            [f"{path} was made with {option}, and now is not"]
            if had_it and option not in (self.text or "")[:300]
            else []
        )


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
) -> Suppressions:
    """Render the budget's suppressions, with more for what a new compiler caused in `source`.

    The arguments are the options of `warnbudget suppress`: `everything` is --all, and `compilers` is --with.
    """
    given, verify = Input.of(source or Input()), verify or verify_all
    request = _request(format, language, flags, everything, mode, scope, reason, expires)
    asks_for_more = any([flags, everything, mode, scope, reason, expires, save])
    _require_sense(given, asks_for_more, save and not reason, verify, compilers)
    proposes = bool(given.logs or (given.build and (asks_for_more or not verify)))
    current = open_budget(budget) if save or not proposes else optional_budget(budget)
    lanes = lanes_of(current)
    only_for = identify(given.compiler) if given.compiler else None
    language = language or _language_of(given.compiler, only_for)
    must_suit = lanes.choose(given.config).compiler if given.config else None

    def plan_for(having: BudgetConfigs) -> Plan:
        plan = make_plan(having, catalogue(), demote_budgeted)
        return replace(plan, only_for=only_for, must_suit=must_suit, language=language)

    # To prove a log's suppressions, the build is compiled only as far as its sites call for.
    reading = replace(given, build=None) if verify and given.logs else given
    snapshot = reading.read(lanes) if proposes else Snapshot()
    destination = (
        Destination.of(snapshot, lanes, given.config) if proposes else Destination(lanes, lanes.shared, None)
    )
    verdict = judge(snapshot, destination.yardstick)
    request = replace(request, everything=everything or not (current or flags))
    proposal = propose(verdict, request, destination.others, catalogue())
    remarks = list(advice(proposal, demote_budgeted)) if proposes else []
    result = Suppressions(None, (), verdict=verdict if proposes else None)
    if verify:
        proof, said = verified(
            given,
            compilers,
            SYNTAXES["pragma" if "pragma" in format else format],
            plan_for,
            lanes,
            proposal,
            verify_all,
        )
        result, remarks = replace(result, verification=proof), [*remarks, *said]
        if not proof.passed:
            return replace(result, remarks=tuple(remarks))
        proposal = replace(proposal, budget=proof.budget, chosen=(*proposal.chosen, *dict(proof.added)))
    after = with_entries(lanes, proposal.budget.suppress)
    if current and save and any(flag in proposal.budget.suppress for flag in proposal.chosen):
        after, said = destination.saved(proposal)
        edit.save(current, after, catalogue())
        result, remarks = replace(result, saved=Update(current.path, lanes, after)), [*remarks, *said]
    elif current and save:
        remarks.append(f"nothing to save; {current.path} is unchanged")
    elif current and after != lanes:
        remarks.append("this is only a proposal. Add --save --reason TEXT to record it in the budget")
    plan = plan_for(after)
    rendered = SYNTAXES[format].render(plan)
    return replace(
        result, text=rendered.text, remarks=tuple(remarks), notes=(*plan.remarks, *rendered.remarks)
    )


def _request(
    format: str,
    language: str | None,
    flags: Sequence[str],
    everything: bool,
    mode: str | None,
    scope: str | None,
    reason: str | None,
    expires: date | None,
) -> SuppressRequest:
    choices = [
        ("format", format, SYNTAXES),
        ("language", language, LANGUAGES),
        ("mode", mode, MODES),
        ("scope", scope, SCOPES),
    ]
    for name, value, allowed in choices:
        if value is not None and value not in allowed:
            raise WarnbudgetError(f"--{name} is '{value}', and must be {listing(allowed, 20, 'or')}.")
    scope = scope or (FILE if SYNTAXES[format].by_path else PROJECT)
    if mode == DEMOTE and (scope != PROJECT or SYNTAXES[format].by_path):
        raise WarnbudgetError("no compiler can demote by path: --mode demote is for the whole project.")
    return SuppressRequest(
        tuple(map(typed, flags)),
        everything,
        mode,
        scope,
        reason,
        expires,
        SYNTAXES[format].probes,
        SYNTAXES[format].by_path,
    )


def _require_sense(
    given: Input, asks_for_more: bool, lacks_reason: bool, verify: bool, compilers: Sequence[str]
) -> None:
    if asks_for_more and not (given.logs or given.build):
        raise WarnbudgetError(
            "--flag, --all, --mode, --scope, --save, --reason and --expires need a LOG or -p BUILD."
        )
    if lacks_reason:
        raise WarnbudgetError("--save needs --reason TEXT.")
    if verify and not given.build:
        raise WarnbudgetError("--verify needs -p BUILD, for the commands to compile with.")
    if compilers and not verify:
        raise WarnbudgetError("--with EXE goes with --verify or --in-place.")


def _language_of(driver: str | None, compiler: Compiler | None) -> str | None:
    """The one that gcc's driver is for. A name such as gcc-12 stands for both drivers."""
    if driver is None or compiler is None or compiler.family != "gcc":
        return None
    return "c++" if "++" in os.path.basename(driver) else None if versioned(driver) else "c"


def _read(path: PathLike) -> bytes:
    return files.read_bytes(Path(path), _MOST_GENERATED_BYTES, "a generated file")
