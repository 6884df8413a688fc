"""Which of the budget's configs the compiled lanes stand for."""

from collections.abc import Iterable, Mapping, Sequence

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget
from warnbudget.experiment.lane import Lane
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler


def match(
    lanes: Mapping[str, Lane], configs: BudgetConfigs, catalogue: Catalogue
) -> tuple[dict[str, Budget], list[Budget]]:
    """The config of each lane that has one, and the configs that are left unproved.

    A lane stands for one config at most, so Debug and Release need two builds with different options.
    """
    distinct = {(lane.compiler, _configuration(lane)): name for name, lane in reversed(list(lanes.items()))}
    free = sorted(distinct.values(), key=lambda name: -len(lanes[name].entries))
    wanted = [each for each in configs if not (each.compiler and each.compiler.has_options_of_its_own)]
    matched, unproved = {}, []
    for config in sorted(wanted, key=lambda each: (each.compiler is None, -(each.units or 0))):
        fitting = (
            name for name in free if _answers_for(lanes[name].compiler, config, len(configs) == 1, catalogue)
        )
        if name := next(fitting, None):
            matched[name] = config
            free.remove(name)
        else:
            unproved.append(config)
    return matched, unproved


def concerned(configs: Sequence[Budget], flags: Iterable[str], catalogue: Catalogue) -> list[Budget]:
    """Those that may need one of these suppressions. A compiler that lacks a flag cannot print it."""
    covered = {each for flag in flags for each in (flag, *catalogue.descendants(flag))}

    def lacks_them(compiler: Compiler | None) -> bool:
        # A name alone may be that of a vendor's or a trunk build, which has more flags than the release.
        known = catalogue.flags_of(compiler) if compiler and compiler.base else None
        return known is not None and known.isdisjoint(covered)

    return [each for each in configs if not lacks_them(each.compiler)]


def refusal(unproved: Sequence[Budget], lanes: Mapping[str, Lane], configs: BudgetConfigs) -> str:
    ours = unproved[0].compiler
    if len(configs) == 1 and ours:
        found = next(iter(lanes.values())).compiler.name
        found = f"an older build of {found}" if found == ours.name else found
        return (
            f"--write needs the budget's compiler, {ours.name}, or a newer one, and this is {found}. "
            "Pass --compiler."
        )
    return (
        f"--write needs every lane, and {not_compiled(unproved)}. Add -p with each one's build folder, or "
        "--with and its compiler. Two configs of one compiler need two builds."
    )


def not_compiled(unproved: Sequence[Budget]) -> str | None:
    names = ", ".join(
        each.config + (f" ({each.compiler.name})" if each.compiler else "") for each in unproved
    )
    return f"nothing was compiled for {names}" if names else None


def _answers_for(compiler: Compiler, config: Budget, is_only: bool, catalogue: Catalogue) -> bool:
    """An older compiler's silence says nothing. A newer one speaks only for a budget that has one lane."""
    ours = config.compiler
    if ours is None or ours.is_vague:
        return ours is None or ours.family == compiler.family
    if compiler.name == ours.name:
        return set(ours.added) <= (catalogue.flags_of(compiler) or set())
    return is_only and compiler.may_succeed(ours)


def _configuration(lane: Lane) -> frozenset[str]:
    """The options that tell one build of a project from another, whatever its folder and its compiler."""
    words = {word for entry in lane.entries for word in entry.arguments}
    return frozenset(
        word
        for word in words
        if word.startswith(("-D", "-U", "-O", "-m", "-std=", "--offload-arch")) and "/" not in word
    )
