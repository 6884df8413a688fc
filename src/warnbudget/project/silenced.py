"""Trying a new compiler on a build folder that is configured for another."""

from dataclasses import replace

from warnbudget.budget.model import Budget
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.build import Build
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import count


def as_if_configured(snapshot: Snapshot, build: Build, budget: Budget) -> Snapshot:
    """Without the sites that the budget would silence in a build folder of `build.compiler`'s own.

    A generated file gives a compiler only the options that it knows, so no other's commands can have these.
    """
    silenced = budget.silenced(snapshot.sites) if build.compiler else []
    if not silenced:
        return snapshot
    try:
        with build.session() as session:
            own = session.main_compiler(build.database().entries, replace(build, compiler=None).overrides())
    except WarnbudgetError:  # It is not installed here, so nothing is known of its flags.
        return snapshot
    known = catalogue().flags_of(own)
    hidden = {site.key for site in silenced if known and site.flag not in known}
    if not hidden:
        return snapshot
    remark = (
        f"left out {count(len(hidden), 'site')} that the budget silences, as {build.path} is configured "
        f"for {own.name}, which cannot be given those options"
    )
    sites = tuple(site for site in snapshot.sites if site.key not in hidden)
    return replace(snapshot, sites=sites, remarks=(*snapshot.remarks, remark))
