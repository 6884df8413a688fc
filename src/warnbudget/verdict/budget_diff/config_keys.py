"""How the keys of one config can be loosened."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from warnbudget.budget.model import Allowance, Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler, parse_compiler
from warnbudget.support.paths import is_absolute
from warnbudget.support.words import listing
from warnbudget.verdict.budget_diff.change import (
    DROPPED,
    OTHER,
    RAISED,
    BudgetChange,
    changed_value,
    later_date,
)
from warnbudget.verdict.budget_diff.limits import changed_limits, has_reordered_paths
from warnbudget.verdict.budget_diff.shared_keys import covers_more
from warnbudget.verdict.causes import NewFlags
from warnbudget.verdict.proof import FULL_BUILD_PERCENT

# Release 0.1.0 counted a libtool unit up to three times: as x.lo, .libs/x.o and x.o.
_MOST_NAMES_OF_A_UNIT = 3
# A source is compiled twice if its library is built both static and shared.
_MOST_UNITS_OF_A_SOURCE = 2


def loosened_flags(before: Budget, after: Budget) -> Iterator[BudgetChange]:
    for flag, now in after.flags.items():
        was = before.flags.get(flag, Allowance())
        # Equal mappings can still differ in their order, which decides the pattern that counts a site.
        if was != now or list(was.paths or ()) != list(now.paths or ()):
            changes = _allowance_changes(flag, was, now)
            yield from (replace(change, flag=flag, reason=now.reason) for change in changes)


def loosened_build(before: Budget, after: Budget) -> Iterator[BudgetChange]:
    """The keys that say what is compiled, and how. Any change to them can hide warnings."""
    for target in before.gpu_targets:
        if target not in after.gpu_targets:
            yield BudgetChange(DROPPED, f"the GPU target {target} is dropped", old=target)
    if before.build and after.build != before.build:
        yield changed_value(OTHER, "build", before.build, after.build)
    if after.executable != before.executable and not (
        _runs_its_compiler(before) and _runs_its_compiler(after)
    ):
        yield changed_value(OTHER, "executable", before.executable, after.executable)
    for name in {**before.env, **after.env}:
        if after.env.get(name) != before.env.get(name):
            yield changed_value(OTHER, f"env {name}", before.env.get(name), after.env.get(name))
    if covers_more(after.codegen_for, before.codegen_for):
        yield changed_value(OTHER, "codegen_for", before.codegen_for, after.codegen_for)


def loosened_units(
    before: Budget, after: Budget, count_deleted_sources: Callable[[], int]
) -> Iterator[BudgetChange]:
    """Fewer `units` let more of the build go missing unnoticed. Only deleted sources excuse a small fall."""
    expected, units = before.units or 0, after.units or 0
    if after.units_exact and not before.units_exact:
        expected //= _MOST_NAMES_OF_A_UNIT
    is_large_fall = units * 100 < expected * FULL_BUILD_PERCENT
    if units < expected and (
        is_large_fall or expected - units > _MOST_UNITS_OF_A_SOURCE * count_deleted_sources()
    ):
        yield changed_value(OTHER, "units", before.units, after.units)
    if before.units_exact and not after.units_exact:
        yield changed_value(OTHER, "units_exact", "true", "false")


def newly_excused_flags(before: Budget, after: Budget, catalogue: Catalogue) -> Iterator[BudgetChange]:
    """Under `action: propose`, a flag that counts as new never fails.

    A flag can come to count as new through `compiler`, `compiler_flags` or `bumped_from`, or because its
    entry was removed.
    """
    if not (before.avalanche.lets_new_flags_pass and after.avalanche.lets_new_flags_pass):
        return
    was_new, is_new = NewFlags(before, catalogue), NewFlags(after, catalogue)
    known = catalogue.flags_of(before.compiler) or {*catalogue.names, *catalogue.gcc_flags}
    if after.compiler and is_upgrade(before, after):  # The flags that the newer release lacks cannot print.
        known = set(known).intersection(catalogue.flags_of(Compiler(after.compiler.name)) or known)
    if excused := sorted(flag for flag in {*known, *before.flags} if flag in is_new and flag not in was_new):
        names = listing(excused, most=3)
        yield BudgetChange(OTHER, f"`action: propose` now lets {names} pass, as new to the compiler")


def is_upgrade(before: Budget, after: Budget) -> bool:
    old, new = before.compiler, after.compiler
    return bool(old and new and new.name != old.name and new.is_same_or_newer_than(old))


def _runs_its_compiler(config: Budget) -> bool:
    """Whether `executable` is absent, or only names the config's `compiler`, as `bump clang++-23` writes it.

    A relative path is a program in the project, which may add any option.
    """
    if config.executable is None:
        return True
    folder, _, name = config.executable.rpartition("/")
    named = parse_compiler(name) if not folder or is_absolute(folder) else None
    return bool(named and config.compiler and named.name == config.compiler.name)


def _allowance_changes(flag: str, was: Allowance, now: Allowance) -> Iterator[BudgetChange]:
    for limit in changed_limits(flag, was, now):
        if limit.new > limit.old:
            yield changed_value(RAISED, *limit)
    if not (was.total and now.total):
        return
    yield from later_date(flag, was.expires, now.expires)
    if was.paths and now.paths is None:
        yield BudgetChange(OTHER, f"{flag} is no longer limited by path")
    elif was.paths and now.paths and has_reordered_paths(was.paths, now.paths):
        yield BudgetChange(OTHER, f"{flag} has its paths in another order")
    if was.targets is not None and now.targets is None:
        yield BudgetChange(OTHER, f"{flag} is no longer limited for each GPU target")
    if now.off_in > was.off_in:
        yield changed_value(OTHER, f"units with {flag} turned off", was.off_in, now.off_in)
