"""What to suggest after `prune`."""

from collections.abc import Iterator, Sequence

from warnbudget.commands.prune import Pruning
from warnbudget.report.views.invocation import Invocation, Step, repeated
from warnbudget.suppressions.prune.findings import UNKNOWN, UNUSED

# The warnings about a pragma that a compiler does not know, each with the family that prints it.
_PRAGMA_WARNINGS = {"-Wunknown-warning-option": "clang", "-Wunknown-pragmas": "gcc", "-Wpragmas": "gcc"}


def after_prune(pruning: Pruning, invocation: Invocation, again: Sequence[str]) -> Iterator[Step]:
    """`again` are the options that a suggested `prune` must repeat."""
    flooded = {
        name for finding in pruning.pragmas if not finding.in_macro for name in finding.floods
    } & pruning.flooded.keys()
    if flooded and not pruning.removed_pragmas:
        flags = (flag for flag, family in _PRAGMA_WARNINGS.items() if any(family in name for name in flooded))
        executables = (pruning.flooded[name] for name in sorted(flooded))
        words = repeated("--flag", flags) + repeated("--with", executables)
        yield Step("Guard the pragmas that flood", invocation.on_build("fix", *words))
    if pruning.removed and not (
        invocation.generated.line_to_add or invocation.project.configs.shared.generate
    ):
        yield Step("Take them out of the build", invocation.generate())
    has_unused_entries = any(
        finding.status == UNUSED and finding.in_budget and not pruning.removed for finding in pruning.flags
    )
    may_remove_pragmas = not (pruning.removed_pragmas or pruning.unproved)
    has_unused_pragmas = may_remove_pragmas and any(finding.status == UNUSED for finding in pruning.pragmas)
    is_undecided = any(finding.status == UNKNOWN and finding.in_budget for finding in pruning.flags)
    if is_undecided and (others := dict.fromkeys(filter(None, pruning.awaited.values()))):
        words = repeated("--with", others)
        yield Step("Judge on the other lanes' compilers too", invocation.on_build("prune", *again, *words))
    if (has_unused_entries or has_unused_pragmas) and pruning.complete and not pruning.awaited:
        writing = ["--write", "--pragmas"] if has_unused_pragmas else ["--write"]
        yield Step("Remove what is unused", invocation.on_build("prune", *again, *writing))
