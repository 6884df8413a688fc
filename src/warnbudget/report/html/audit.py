"""The page of `audit`."""

from collections.abc import Iterator, Sequence

from warnbudget.report.html import causes, facts, page, site_data, start_here
from warnbudget.report.html.site_data import LaneState, ListedSite
from warnbudget.report.views import audit as view
from warnbudget.report.views.advice.after_audit import after_audit
from warnbudget.report.views.invocation import Invocation
from warnbudget.verdict.compare.audit import Audit


def render(audit: Audit, invocation: Invocation, old_inputs: Sequence[str]) -> str:
    """`invocation` is how the new build was read."""
    repository, changed = invocation.project.repository, view.changed_flags(audit)
    builds = [
        facts.of_build("Before", old_inputs, audit.old),
        facts.of_build("After", invocation.inputs, audit.new),
    ]
    return page.render(
        "audit",
        "Audit",
        page.UNSURE if audit.new_sites or not audit.complete else page.GOOD,
        view.summary(audit),
        [*facts.of_repository(repository), *builds],
        site_data.encode(list(_entries(audit)), repository),
        audit=audit,
        gone=view.word_for_fixed(audit),
        changed=changed,
        unchanged=[change for change in audit.flags if change not in changed],
        scale=max((change.added + change.fixed + change.unchanged for change in audit.flags), default=1),
        causes=causes.meanings(change.cause for change in changed),
        starts=start_here.of_audit(audit),
        steps=after_audit(audit, invocation),
        moves=list(view.moves(audit)),
        remarks=view.remarks(audit),
    )


def _entries(audit: Audit) -> Iterator[ListedSite]:
    old_flags = {new.key: old.label for old, new in audit.regrouped}
    changed = {*old_flags, *(site.key for site in audit.new_sites)}
    for state, sites, snapshot in (
        (site_data.NEW, audit.new_sites, audit.new),
        (site_data.REGROUPED, [new for _, new in audit.regrouped], audit.new),
        (view.word_for_fixed(audit), audit.fixed_sites, audit.old),
        (site_data.UNKNOWN, audit.unjudged_sites, audit.old),
        (site_data.UNCHANGED, [site for site in audit.sites if site.key not in changed], audit.new),
    ):
        for site in sites:
            yield ListedSite(site, (LaneState("", state),), [snapshot], old_flags.get(site.key, ""))
