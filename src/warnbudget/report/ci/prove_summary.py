"""The result of `prove` in Markdown, for a pull request. For a clean change it is one paragraph."""

from warnbudget.commands.prove import ChangeProof
from warnbudget.report.ci.markdown import code, section
from warnbudget.report.inert import inert
from warnbudget.report.views import prove as view


def render(proof: ChangeProof) -> str:
    lines = [f"**warnbudget prove: {proof.status}.** {view.summary(proof, code)}", ""]
    broken = (f"{code(unit.unit)} on {code(unit.config)}: {code(unit.error)}" for unit in proof.broken)
    lines += section("Does not compile", broken)
    changed = (f"{code(name.first.name)} in {code(name.where)}" for name in view.changed_names(proof))
    lines += section("Changed code", changed)
    lines += section("New sites", (f"{code(str(site))} {code(site.label)}" for site in proof.new_sites))
    lines += section("Not proved", (code(f"{place}: {why}") for place, why in view.unproved_places(proof)))
    lines += section("Remarks", map(code, proof.remarks))
    return inert("\n".join(lines))
