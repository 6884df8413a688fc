"""Whether the code or the compiler is to blame for a flag's new sites."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from warnbudget.budget.model import Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler, is_gcc_wording
from warnbudget.model.flags import is_flag
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.verdict.model import CODE, NEW_FLAG, UNKNOWN, WIDENED, FlagResult
from warnbudget.verdict.proof import Proof


def find_regrouped(results: Sequence[FlagResult], proof: Proof) -> dict[str, FlagResult]:
    """Each flag that a new compiler made grow, with the budgeted flag whose sites it may have taken over.

    For example, clang 19 prints -Wformat where clang 23 prints -Wformat-signedness.
    """
    catalogue, is_complete = proof.catalogue, not proof.of_the_input
    # The counts of a failed build are too low anyway, so any budgeted flag may have fallen.
    fallen = [
        result
        for result in results
        if result.budget > len(result.sites) or (result.budget and not is_complete)
    ]
    regrouped: dict[str, FlagResult] = {}
    for old in fallen:
        grown = [result for result in results if result.cause in (NEW_FLAG, WIDENED) and result is not old]
        family = catalogue.ancestors(old.flag) | catalogue.descendants(old.flag)
        relatives = [new for new in grown if new.flag in family or new.flag.startswith(f"{old.flag}-")]
        regrouped |= {new.flag: old for new in relatives}
        # If neither they nor a suppression explain the fall, an unrelated flag that grew by as much may.
        fall = old.budget - len(old.sites)
        unexplained = fall - sum(new.excess for new in relatives)
        if is_complete and unexplained > 0 and old.flag not in proof.silenced:
            regrouped |= {new.flag: old for new in grown if new.excess in (fall, unexplained)}
    return dict(sorted(regrouped.items()))


class NewFlags:
    """The flags that count as new for a config: it does not list them, and its compiler lacks them."""

    def __init__(self, config: Budget, catalogue: Catalogue) -> None:
        self._config = config
        # None if the compiler's flags are not known. Then no flag can be called new.
        self.known = catalogue.flags_of(config.compiler)
        self._known_before_bump = catalogue.flags_of(config.bumped_from)

    def __contains__(self, flag: str) -> bool:
        if not is_flag(flag) or flag in self._config.flags:
            return False
        # A bump has dealt with the flags that it suppressed.
        before_bump = None if flag in self._config.suppress else self._known_before_bump
        return any(known is not None and flag not in known for known in (self.known, before_bump))


class Causes:
    """Says why a flag has more sites than `before` allows.

    `before` is a budget, or the counts of an older build in the form of one.
    """

    def __init__(
        self,
        sites: Mapping[str, Sequence[Site]],
        snapshot: Snapshot,
        before: Budget,
        catalogue: Catalogue,
        compiler_changed: bool = False,
    ) -> None:
        self._sites, self._snapshot, self._before, self._catalogue = sites, snapshot, before, catalogue
        self._new_flags = NewFlags(before, catalogue)
        recorded = before.compiler
        # A budget names one compiler. A build may have a second beside it, such as gcc for its C files.
        self._same_family = [
            compiler for compiler in snapshot.compilers if recorded and compiler.family == recorded.family
        ]
        differs = recorded is not None and any(
            map(recorded.differs_from, self._same_family or snapshot.compilers)
        )
        self.another_compiler = (
            compiler_changed
            or differs
            or any(flag in self._new_flags and self._may_be_from_main_compiler(sites[flag]) for flag in sites)
        )
        self._same_compiler = bool(recorded and snapshot.compiler and not self.another_compiler)

    def of(self, flag: str, sites: Iterable[Site]) -> str:
        """The cause of the flag's rise. The new sites are among `sites`."""
        if not self._may_be_from_main_compiler(sites):
            return CODE
        if flag in self._new_flags:
            return NEW_FLAG
        if flag not in self._before.flags and self._new_flags.known is None and not self._same_compiler:
            return UNKNOWN
        return WIDENED if self.another_compiler else CODE

    def _may_be_from_main_compiler(self, sites: Iterable[Site]) -> bool:
        """False only if a second compiler in the build is known to have printed all of these."""
        if not self._main_compilers:
            return True
        for site in sites:
            printed_by = self._compilers_of(site)
            if not printed_by or any(
                not compiler.differs_from(main) for compiler in printed_by for main in self._main_compilers
            ):
                return True
        return False

    @cached_property
    def _main_compilers(self) -> list[Compiler]:
        """The build's compilers that are of the same family as the budget's. There may be none."""
        recorded = self._before.compiler
        if self._snapshot.compilers or recorded is None:
            return self._same_family
        # The log names no compiler, so only the warnings can show that family.
        families = (
            compiler.family
            for sites in self._sites.values()
            for site in sites
            for compiler in self._compilers_of(site)
        )
        return [Compiler(recorded.family)] if recorded.family in families else []

    def _compilers_of(self, site: Site) -> list[Compiler]:
        """The compilers of the units that print the site, or else the family that its flag or quotes show."""
        results = self._snapshot.printers.get(site.key, ())
        if compilers := [result.compiler for result in results if result.compiler]:
            return compilers
        in_gcc, in_clang = site.label in self._catalogue.gcc_flags, site.label in self._catalogue.names
        if is_gcc_wording(site.message) or (in_gcc and not in_clang):
            return [Compiler("gcc")]
        return [Compiler("clang")] if in_clang and not in_gcc else []
