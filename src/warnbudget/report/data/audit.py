"""The result of `audit` as JSON."""

from dataclasses import asdict

from warnbudget.model.snapshot_json import site_to_json
from warnbudget.report.data.as_json import VERSION, document, flag_value
from warnbudget.report.views import hotspots
from warnbudget.verdict.compare.audit import Audit


def render(audit: Audit) -> str:
    return document(
        {
            "version": VERSION,
            "complete": audit.complete,
            "incomplete_because": list(audit.incomplete_because),
            "old_compiler": audit.old.compiler and audit.old.compiler.name,
            "compiler": audit.new.compiler and audit.new.compiler.name,
            "flags": [asdict(change) | {"flag": flag_value(change.flag)} for change in audit.flags],
            "new_sites": map(site_to_json, audit.new_sites),
            "fixed_sites": map(site_to_json, audit.fixed_sites),
            "unjudged_sites": map(site_to_json, audit.unjudged_sites),
            "regrouped_sites": [site_to_json(new) | {"old_flag": old.flag} for old, new in audit.regrouped],
            "one_target_sites": map(site_to_json, hotspots.on_one_gpu(audit.sites, audit.new)),
            "obsolete_flags": list(audit.obsolete),
        }
    )
