"""Finding the suppressions that no longer hide anything."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from warnbudget.budget.model import Budget
from warnbudget.compile.command import Recipe
from warnbudget.compile.database import Database
from warnbudget.compile.project import main_compiler, survey_project
from warnbudget.compile.trial import Surveyor
from warnbudget.model import flags
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.patterns import Patterns
from warnbudget.suppressions.cover import covering
from warnbudget.suppressions.formats.options import TOLERATE_UNKNOWN

NEEDED, UNUSED, UNKNOWN = "needed", "unused", "unknown"


@dataclass(frozen=True)
class Finding:
    flag: str
    status: str
    sites: int
    in_budget: bool
    in_commands: bool
    because: str | None = None


@dataclass(frozen=True)
class Pruning:
    compiler: Compiler
    survey: Snapshot
    findings: tuple[Finding, ...]

    @property
    def removable(self) -> list[str]:
        return [each.flag for each in self.findings if each.in_budget and each.status == UNUSED]


def prune(
    surveyor: Surveyor, database: Database, recipe: Recipe, budget: Budget, catalogue: Catalogue
) -> Pruning:
    options = {word for entry in database.entries for word in entry.arguments if _silences(word)}
    in_commands = set(map(flags.canonical, options))
    recipe = replace(
        recipe,
        without=frozenset(options),
        without_our_mappings=True,
        extra=(*recipe.extra, f"-D{flags.BYPASS_MACRO}"),
    )
    compiler = main_compiler(database.entries, recipe)
    survey = survey_project(surveyor, database, recipe)

    def findings(snapshot: Snapshot) -> list[Finding]:
        judged = _Judge(snapshot, compiler, budget, catalogue, in_commands)
        return [judged.finding(flag) for flag in sorted({*in_commands, *budget.suppress})]

    # Silencing one flag can reveal a relative at the same place, which the survey with both on cannot show.
    found = findings(survey)
    unused = [each.flag for each in found if each.status == UNUSED]
    needed = [each.flag for each in found if each.sites]
    if masks := [flag for flag in needed if any(_are_related(flag, other, catalogue) for other in unused)]:
        entries = covering((site for site in survey.sites if site.flag in masks), database.entries, surveyor)
        again = surveyor.run(entries, replace(recipe, extra=(*recipe.extra, *map(flags.silencing, masks))))
        survey = merge([survey, again])
    return Pruning(compiler, survey, tuple(findings(survey)))


def require_no_older(compiler: Compiler, budget: Budget, catalogue: Catalogue) -> None:
    """An older compiler's silence says nothing about the one that the suppressions are for."""
    ours = budget.compiler
    if ours is None:
        return
    lacks_flags = compiler.name == ours.name and set(ours.added) - (catalogue.flags_of(compiler) or set())
    comparable = compiler.name.rpartition("-")[0] == ours.name.rpartition("-")[0]
    if not comparable or lacks_flags or (compiler.version or 0) < (ours.version or 0):
        found = f"an older build of {compiler.name}" if lacks_flags else compiler.name
        raise WarnbudgetError(
            f"--write needs the budget's compiler, {ours.name}, or a newer one, and this is {found}. "
            "Pass --compiler."
        )


class _Judge:
    def __init__(
        self,
        survey: Snapshot,
        compiler: Compiler,
        budget: Budget,
        catalogue: Catalogue,
        in_commands: set[str],
    ) -> None:
        self._survey, self._compiler, self._budget, self._catalogue = survey, compiler, budget, catalogue
        self._in_commands = in_commands
        self._sites = survey.by_flag()
        self._known = catalogue.flags_of(compiler) or frozenset()

    def finding(self, flag: str) -> Finding:
        sites = self._hidden_by(flag)
        status, because = (NEEDED, None) if sites else self._without_sites(flag)
        return Finding(
            flag, status, len(sites), flag in self._budget.suppress, flag in self._in_commands, because
        )

    def _hidden_by(self, flag: str) -> Sequence[Site]:
        if flag not in self._known:
            return []
        family = {flag, *self._catalogue.descendants(flag, self._catalogue.version_of(self._compiler))}
        entry = self._budget.suppress.get(flag)
        scope = Patterns(entry.paths if entry and entry.paths and flag not in self._in_commands else ["**"])
        return [site for each in family for site in self._sites.get(each, ()) if scope.match(site.path)]

    def _without_sites(self, flag: str) -> tuple[str, str | None]:
        catalogue = self._catalogue
        if flag not in self._known:
            return UNKNOWN, f"{self._compiler.name} does not know it"
        if flags.silencing(flag) == TOLERATE_UNKNOWN and self._in_commands - self._known:
            return NEEDED, "it lets the compiler pass over the unknown ones"
        if self._survey.syntax_only and any(map(catalogue.needs_codegen, {flag, *catalogue.children(flag)})):
            return UNKNOWN, "not judged without --codegen"
        if not self._survey.complete:
            return UNKNOWN, "not judged, as the survey is incomplete"
        strangers = self._sites.keys() - catalogue.names - self._in_commands - self._budget.suppress.keys()
        if flag not in catalogue.names and strangers - {flags.UNFLAGGED}:
            return UNKNOWN, f"not judged, as {min(strangers)} may be its child"
        return UNUSED, None


def _silences(option: str) -> bool:
    is_negative = option.startswith("-Wno-") and not option.startswith("-Wno-error")
    return is_negative and flags.is_flag(option) and flags.can_be_suppressed(flags.canonical(option))


def _are_related(one: str, other: str, catalogue: Catalogue) -> bool:
    return bool({one, *catalogue.parents(one)} & {other, *catalogue.parents(other)})
