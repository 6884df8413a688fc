"""What `check` and `update` share, to work through the inputs of several lanes."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.project.inputs import Input, Source
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.patterns import exact_name


def lane_inputs(sources: Sequence[Source], lanes: BudgetConfigs) -> list[Input]:
    """The sources, once it is sure that each names a config of its own if it has to."""
    inputs = list(map(Input.of, sources))
    names = [lanes.choose(given.config).config for given in inputs if given.config is not None]
    if len(inputs) > 1 and len(set(names)) < len(inputs):
        raise WarnbudgetError(f"each of several lanes needs a config of its own. {lanes.choices}")
    return inputs


@contextlib.contextmanager
def about_lane(given: Input, is_one_of_several: bool) -> Iterator[None]:
    try:
        yield
    except WarnbudgetError as error:
        raise type(error)(f"{given.config}: " * is_one_of_several + str(error)) from error


def renames(lanes: BudgetConfigs, given: Input, path: Path) -> dict[str, str]:
    """What git shows to have become of the files that have a number of their own and are gone."""
    numbered = {
        pattern
        for lane in lanes
        for each in lane.flags.values()
        for pattern, n in (each.paths or {}).items()
        if n
    }
    missing = {Path(given.top, name) for name in map(exact_name, numbered) if name and not given.exists(name)}
    if not missing:
        return {}
    from warnbudget.vcs.changes import renames_since_last_change

    return renames_since_last_change(path, given.known_roots, missing)
