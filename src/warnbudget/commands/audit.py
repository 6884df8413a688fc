"""warnbudget audit: compare two builds."""

from dataclasses import replace

from warnbudget.model.shipped import catalogue
from warnbudget.project.warnings.inputs import Input, Source, open_project
from warnbudget.support.paths import PathLike
from warnbudget.verdict.compare.audit import Audit, compare


def audit(old: Source, new: Source, budget: PathLike | None = None) -> Audit:
    """What changed from one build to another, and why. The budget, if there is one, says what to ignore."""
    inputs = [Input.of(old), Input.of(new)]
    project = inputs[1].project or open_project(budget, inputs[1:])
    # The two builds may have been made in different checkouts, each with a --root of its own.
    projects = [
        project if given.roots == inputs[1].roots else open_project(budget, [given]) for given in inputs
    ]
    before, after = (replace(given, project=its).read() for given, its in zip(inputs, projects, strict=True))
    configs = list(project.configs)
    if len(configs) > 1:
        # The other lanes' flags may be unknown to the new compiler, and are still in use.
        configs = project.configs.fitting(after.main_compiler)
    budgeted = {flag for config in configs for flag in config.flags}
    return compare(before, after, project.configs.shared, catalogue(), budgeted, project.exists)
