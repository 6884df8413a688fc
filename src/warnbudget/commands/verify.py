"""The --verify part of `suppress`: which compilers to try, how strictly, and what to say if one fails."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.probe import ask
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.model.compiler import Compiler
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.compilers import executable_for, find_compilers
from warnbudget.project.inputs import Input
from warnbudget.suppressions.formats.syntax import Syntax
from warnbudget.suppressions.plan import Plan, with_entries
from warnbudget.suppressions.propose import Proposal
from warnbudget.suppressions.verify import Verification, Verifier


def verified(
    given: Input,
    compilers: Sequence[str],
    syntax: Syntax,
    plan_for: Callable[[BudgetConfigs], Plan],
    lanes: BudgetConfigs,
    proposal: Proposal,
    every_file: bool,
) -> tuple[Verification, list[str]]:
    """With no input the budget is the one source, so it is proved as it stands."""
    assert given.build is not None
    build, log, chosen = replace(given.build, compiler=None), proposal.verdict.snapshot, proposal.chosen
    entries = build.database().entries
    only_for = None if syntax.probes else plan_for(lanes).only_for
    configs = [
        each for each in lanes if not (only_for and each.compiler and each.compiler.differs_from(only_for))
    ]
    own = [] if compilers else _own_executables(given, entries, only_for or log.compiler)
    found = find_compilers([*compilers, *own], configs)
    overrides, remarks = _under_werror(build.overrides(), entries, log)
    # Debt and regressions were passed over on purpose, and must not be hidden to make the proof pass.
    debt = set(lanes.debt)
    off_limits = debt.union(each.flag for each in proposal.verdict.over) - {*chosen}
    with build.session() as session:
        verifier = Verifier(
            session,
            found.executables,
            syntax,
            overrides,
            lambda budget: plan_for(with_entries(lanes, budget.suppress)),
            proposal.proposer.extended if log != Snapshot() else lambda budget, *_: budget,
        )
        sites = [site for site in log.sites if site.label in chosen and not every_file]
        result = verifier.verify(proposal.budget, entries, sites, off_limits)
    remarks += [
        *found.remarks,
        *dict.fromkeys(each for one in result.attempts for each in one.output.remarks),
    ]
    if not result.passed:
        remarks += _cures(result, debt, syntax)
    elif not log.complete and len(result.files) < result.files_in_project:
        remarks.append("the log was cut short, so other files may fail on other flags. Use --verify-all")
    return result, remarks


def _own_executables(given: Input, entries: Sequence[Entry], wanted: Compiler | None) -> list[str]:
    """One for the input's compiler, which need not be any config's yet."""
    # The compiler of the C++ files can also compile the C ones.
    recorded = max(entries, key=lambda entry: entry.spoken_language != "c").compiler
    for executable in filter(shutil.which, filter(None, [given.compiler, recorded])):
        if wanted is None or ask(executable).name == wanted.name:
            return [executable]
    return [(wanted and executable_for(wanted)) or recorded]


def _under_werror(
    overrides: CompileOverrides, entries: Sequence[Entry], log: Snapshot
) -> tuple[CompileOverrides, list[str]]:
    """The database may be from a configuration that is more lenient than the log's."""
    if any("-Werror" in (*entry.arguments, *overrides.extra) for entry in entries):
        return overrides, []
    has_own_errors = any(word.startswith("-Werror") for entry in entries for word in entry.arguments)
    if any(site.is_fatal for site in log.sites) and not has_own_errors:
        added = "warnings were fatal in the log and the database has no -Werror, so it is added"
        return replace(overrides, extra=(*overrides.extra, "-Werror")), [added]
    return overrides, [
        "the database has no -Werror, so other warnings cannot fail; --extra-arg=-Werror adds it"
    ]


def _cures(result: Verification, debt: set[str], syntax: Syntax) -> Iterator[str]:
    if any(site.is_fatal and site.label in debt for each in result.attempts for site in each.output.sites):
        yield "a flag with a budget is fatal under -Werror; --demote-budgeted lets it compile"
    if not syntax.probes and len({each.compiler.name for each in result.attempts}) > 1:
        yield "--format cmake, meson and make give each compiler only the options that it knows"
    yield "the suppressions are not proved, so nothing was written"
