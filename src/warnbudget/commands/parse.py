"""warnbudget parse: pick sites out of a snapshot, and sum them by flag, file, owner and so on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from warnbudget.model.flags import parse_flag
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.project import Project
from warnbudget.project.warnings.grouping import GROUPINGS, Group, sum_by
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.support.patterns import Patterns
from warnbudget.support.words import clip, did_you_mean, listing
from warnbudget.vcs.repository import Repository

NO_OWNER = "none"


@dataclass(frozen=True)
class Selection:
    # The snapshot with only the chosen sites. Filtering does not make this one incomplete.
    part: Snapshot
    project: Project
    # The options that left sites out, such as --flag.
    filters: tuple[str, ...]
    by: str | None
    groups: tuple[Group, ...]
    remarks: tuple[str, ...]

    @property
    def repository(self) -> Repository:
        return self.project.repository

    @property
    def snapshot(self) -> Snapshot:
        """The snapshot to save. If it was filtered it is marked incomplete, so it cannot pass a check."""
        return self.part.narrowed(self.part.sites, " and ".join(self.filters)) if self.filters else self.part


def select_sites(
    snapshot: Snapshot,
    *,
    flags: Sequence[str] = (),
    paths: Sequence[str] = (),
    targets: Sequence[str] = (),
    owners: Sequence[str] = (),
    by: str | None = None,
    roots: Iterable[PathLike] = (),
) -> Selection:
    """What `warnbudget parse` lists. `roots` are those that the logs were read with."""
    if by is not None and by not in GROUPINGS:
        raise WarnbudgetError(f"cannot sum by '{clip(by, 60)}', only by {listing(GROUPINGS, last='or')}.")
    project = Project.without_budget(roots=roots)
    repository, patterns, flags = project.repository, Patterns(paths), list(map(parse_flag, flags))
    remarks = _about_owners(repository, owners) if owners or by == "owner" else ()
    sites = tuple(
        site
        for site in snapshot.sites
        if (not flags or site.label in flags)
        and (not paths or patterns.match(site.path))
        and (not targets or any(map(site.may_be_on, targets)))
        and (not owners or any(owner in owners for owner in repository.owners_of(site.path) or [NO_OWNER]))
    )
    given = {"--flag": flags, "--path": paths, "--target": targets, "--owner": owners}
    filters = tuple(name for name, values in given.items() if values)
    groups = sum_by(by, sites, repository) if by else ()
    return Selection(replace(snapshot, sites=sites), project, filters, by, groups, remarks)


def _about_owners(repository: Repository, wanted: Sequence[str]) -> tuple[str, ...]:
    absent = f"{repository.top} has no CODEOWNERS at its top or in .github, .gitlab or docs"
    known = sorted(repository.owners.names) if repository.owners else []
    for name in wanted:
        if name not in (*known, NO_OWNER):
            choices = f"Choose from {listing([NO_OWNER, *known], 20)}" if repository.owners else absent
            raise WarnbudgetError(f"'{clip(name, 60)}' owns no file.{did_you_mean(name, known)} {choices}.")
    return tuple(repository.owners.remarks) if repository.owners else (f"{absent}, so no site has an owner",)
