"""The page of `audit`."""

from collections.abc import Iterator, Sequence

from warnbudget.report.html import page, site_data
from warnbudget.report.html.site_data import Entry, Standing
from warnbudget.report.views import audit as view
from warnbudget.report.views import causes, facts, starts
from warnbudget.report.views.invocation import Invocation
from warnbudget.vcs.repository import Repository
from warnbudget.verdict.compare.audit import Audit


def render(audit: Audit, ran: Invocation, old_inputs: Sequence[str]) -> str:
    """`ran` is how the new build was read."""
    repository, changed = Repository(ran.given.known_roots), view.changed_flags(audit)
    builds = [facts.of_build("Before", old_inputs, audit.old), facts.of_build("After", ran.inputs, audit.new)]
    return page.render(
        "audit",
        "Audit",
        page.UNSURE if audit.new_sites or not audit.complete else page.GOOD,
        view.summary(audit),
        [*facts.of_repository(repository), *builds],
        site_data.encode(list(_entries(audit)), repository),
        audit=audit,
        changed=changed,
        unchanged=[each for each in audit.flags if each not in changed],
        scale=max((each.added + each.fixed + each.unchanged for each in audit.flags), default=1),
        causes=causes.meanings(each.cause for each in changed),
        starts=starts.of_audit(audit),
        steps=view.next_steps(audit, ran),
        moves=list(view.moves(audit)),
        remarks=view.remarks(audit),
    )


def _entries(audit: Audit) -> Iterator[Entry]:
    old_flags = {new.key: old.label for old, new in audit.regrouped}
    changed = {*old_flags, *(site.key for site in audit.new_sites)}
    for state, sites, snapshot in (
        (site_data.NEW, audit.new_sites, audit.new),
        (site_data.REGROUPED, [new for _, new in audit.regrouped], audit.new),
        (site_data.FIXED, audit.fixed_sites, audit.old),
        (site_data.UNKNOWN, audit.unjudged_sites, audit.old),
        (site_data.UNCHANGED, [site for site in audit.sites if site.key not in changed], audit.new),
    ):
        for site in sites:
            yield Entry(site, (Standing("", state),), [snapshot], old_flags.get(site.key, ""))
