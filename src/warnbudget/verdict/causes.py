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


def find_regrouped(
    results: Sequence[FlagResult], catalogue: Catalogue, is_complete: bool
) -> dict[str, FlagResult]:
    """Each flag that a new compiler made grow, with the budgeted flag whose sites it may have taken over.

    For example, clang 19 prints -Wformat where clang 23 prints -Wformat-signedness.
    """
    # A failed build prints fewer sites of every flag, so it cannot show that a flag did not fall.
    fallen = [
        result
        for result in results
        if result.budget > len(result.sites) or (result.budget and not is_complete)
    ]
    regrouped = {}
    for grown in (result for result in results if result.cause in (NEW_FLAG, WIDENED)):
        relatives = catalogue.ancestors(grown.flag) | catalogue.descendants(grown.flag)
        for old in fallen:
            is_related = old.flag in relatives or f"{grown.flag}-".startswith(f"{old.flag}-")
            moved_whole = is_complete and old.budget - len(old.sites) == grown.excess
            if old is not grown and (is_related or moved_whole):
                regrouped[grown.flag] = old
    return regrouped


class Causes:
    """`before` is a budget, or an older build's counts as one. `changed` says that the compiler is known to
    be another."""

    def __init__(
        self,
        sites: Mapping[str, Sequence[Site]],
        snapshot: Snapshot,
        before: Budget,
        catalogue: Catalogue,
        changed: bool = False,
    ) -> None:
        self._sites, self._snapshot, self._before, self._catalogue = sites, snapshot, before, catalogue
        self._known = catalogue.flags_of(before.compiler)
        self._known_before_bump = catalogue.flags_of(before.bumped_from)
        ours = before.compiler
        # A budget names one compiler. A build may have a second beside it, such as gcc for its C files.
        self._main = [compiler for compiler in snapshot.compilers if ours and compiler.family == ours.family]
        differs = ours is not None and any(map(ours.differs_from, self._main or snapshot.compilers))
        self.another_compiler = (
            changed or differs or any(self._is_new(flag) and self._by_main(sites[flag]) for flag in sites)
        )
        self._same_compiler = bool(ours and snapshot.compiler and not self.another_compiler)

    def of(self, flag: str, sites: Iterable[Site]) -> str:
        """The cause of the flag's rise. The new sites are among `sites`."""
        if not self._by_main(sites):
            return CODE
        if self._is_new(flag):
            return NEW_FLAG
        if flag not in self._before.flags and self._known is None and not self._same_compiler:
            return UNKNOWN
        return WIDENED if self.another_compiler else CODE

    def _is_new(self, flag: str) -> bool:
        if not is_flag(flag) or flag in self._before.flags:
            return False
        before = None if flag in self._before.suppress else self._known_before_bump
        return any(known is not None and flag not in known for known in (self._known, before))

    def _by_main(self, sites: Iterable[Site]) -> bool:
        """Whether the compiler that the budget is about, or its successor, may have printed one of these."""
        return not self._successors or any(
            not (compilers := self._compilers_of(site))
            or any(not compiler.differs_from(main) for compiler in compilers for main in self._successors)
            for site in sites
        )

    @cached_property
    def _successors(self) -> list[Compiler]:
        """The build's compilers of the budget's family. Empty when the whole build is another's."""
        ours = self._before.compiler
        if self._snapshot.compilers or ours is None:
            return self._main
        shown = (
            compiler
            for sites in self._sites.values()
            for site in sites
            for compiler in self._compilers_of(site)
        )
        return [Compiler(ours.family)] * any(compiler.family == ours.family for compiler in shown)

    def _compilers_of(self, site: Site) -> list[Compiler]:
        """The compilers of the units that print it. Without units, the flag or the quotes may show one."""
        if known := [
            result.compiler for result in self._snapshot.printers.get(site.key, ()) if result.compiler
        ]:
            return known
        in_gcc, in_clang = site.label in self._catalogue.gcc_flags, site.label in self._catalogue.names
        if is_gcc_wording(site.message) or (in_gcc and not in_clang):
            return [Compiler("gcc")]
        return [Compiler("clang")] * (in_clang and not in_gcc)
