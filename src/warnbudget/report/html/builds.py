"""The pages of `check` and `audit`."""

from warnbudget.compare.audit import Audit
from warnbudget.model.site import Site
from warnbudget.report.html import page
from warnbudget.report.views import audit as audit_view
from warnbudget.report.views.gate import Gate
from warnbudget.report.views.next_steps import next_steps
from warnbudget.verdict import model

_TONES = {model.PASS: "good", model.INCOMPLETE: "unsure"}


def of_check(gate: Gate) -> str:
    verdict = gate.verdict
    results = [
        *verdict.over,
        *sorted((each for each in verdict.flags if not each.overruns), key=lambda each: -len(each.sites)),
    ]
    scale = max((max(len(each.sites), each.budget + each.excess) for each in results), default=1) or 1
    rows = []
    for each in results:
        within = len(each.sites) - each.excess
        rows.append(
            page.flag_cell(each.flag, bool(each.sites))
            + page.number(len(each.sites))
            + page.number(each.budget)
            + page.bar(scale, ("within", within), ("spare", each.budget - within), ("over", each.excess))
            + page.tag(each.cause, "bad" if each.fails else "unsure")
        )
    legend = page.legend(("within", "within budget"), ("over", "over"), ("spare", "unused budget"))
    culprits = {site.key for site in gate.culprits}

    def state(site: Site) -> str:
        return "new" if site.key in gate.new_keys else "over" if site.key in culprits else ""

    steps = next_steps(gate) if verdict.over or verdict.status != model.PASS else []
    return page.page(
        gate.title.capitalize(),
        _TONES.get(verdict.status, "bad"),
        gate.summary,
        [
            page.bullets("The counts are a lower bound", verdict.incomplete_because),
            page.bullets("Expired", [why for _, why in verdict.expired]),
            page.section("Flags", page.table(["Flag", "#Sites", "#Budget", legend, "Cause"], rows)),
            page.section(
                "Next", "".join(f"<p>{page.text(why)}</p><pre>{page.text(run)}</pre>" for why, run in steps)
            ),
            page.bullets("Remarks", verdict.remarks),
            page.breakdowns(gate.all_sites, lambda site: site.key in culprits),
            page.site_list((site, state(site)) for site in gate.all_sites),
        ],
    )


def of_audit(audit: Audit) -> str:
    changed = audit_view.changed_flags(audit)
    changes = [*changed, *(each for each in audit.flags if each not in changed)]
    scale = max((max(each.old, each.new) for each in changes), default=1)
    rows = [
        page.flag_cell(each.flag, bool(each.new), f"under {each.group}" if each.group else "")
        + page.number(each.old)
        + page.number(each.new)
        + page.bar(
            scale,
            ("within", min(each.old, each.new)),
            ("over", each.new - each.old),
            ("spare", each.old - each.new),
        )
        + page.tag(each.cause, "bad" if each.new > each.old else "good")
        for each in changes
    ]
    legend = page.legend(("within", "in both"), ("over", "more"), ("spare", "fewer"))
    states = {new.key: "regrouped" for _, new in audit.regrouped} | {
        site.key: "new" for site in audit.new_sites
    }
    listed = sorted(((site, states.get(site.key, "")) for site in audit.sites), key=lambda pair: not pair[1])
    return page.page(
        "Audit",
        "unsure" if audit.new_sites or not audit.complete else "good",
        audit_view.summary(audit),
        [
            page.bullets("The comparison is partial", audit.incomplete_because),
            page.section("Flags", page.table(["Flag", "#Before", "#After", legend, "Cause"], rows)),
            page.bullets("Regrouped", list(audit_view.moves(audit))),
            page.bullets("In the budget, and unknown to the new compiler", audit.obsolete),
            page.breakdowns(audit.sites, lambda site: states.get(site.key) == "new"),
            page.site_list([*listed, *((site, "fixed") for site in audit.fixed_sites)]),
        ],
    )
