"""Which of the budget's configs the compiled lanes stand for, and what they fail to prove."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget
from warnbudget.experiment.lane import Lane
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler
from warnbudget.model.problem import Problem, ProblemKind
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.words import listing
from warnbudget.verdict.proof import FULL_BUILD_PERCENT, Proof

# The lanes of each build, by name. A build that uses gcc for C and clang for HIP has two.
LanesByName = Mapping[str, Sequence[Lane]]


def match(builds: LanesByName, configs: BudgetConfigs) -> tuple[dict[str, Budget], list[Budget]]:
    """The config that each build stands for, by the build's name, and the configs that are left unproved.

    A build that came without a config is matched by its compiler. It stands for one config at most, so
    Debug and Release need two builds with different options.
    """

    def answers_for(name: str, config: Budget) -> bool:
        return any(_answers_for(lane.compiler, config, len(configs) == 1) for lane in builds[name])

    given = {name: lanes[0].config for name, lanes in builds.items()}
    matched = {name: config for name, config in given.items() if config and answers_for(name, config)}
    seen = {_fingerprint(builds[name]) for name in matched}
    distinct = {_fingerprint(lanes): name for name, lanes in reversed(list(builds.items()))}
    free = [name for fingerprint, name in distinct.items() if fingerprint not in seen]
    free.sort(key=lambda name: -sum(len(lane.entries) for lane in builds[name]))
    wanted = [
        config
        for config in configs
        if config not in matched.values() and not (config.compiler and config.compiler.has_options_of_its_own)
    ]
    unproved = []
    for config in sorted(wanted, key=lambda config: (config.compiler is None, -(config.units or 0))):
        if name := next((name for name in free if answers_for(name, config)), ""):
            matched[name] = config
            free.remove(name)
        else:
            unproved.append(config)
    return matched, unproved


def gaps(name: str, snapshot: Snapshot, config: Budget) -> Iterator[Problem]:
    """Why this build's silence does not show that the config can do without a suppression."""
    proof = Proof(snapshot, config, catalogue())
    yield from filter(None, [*proof.input_problems, proof.too_few_units(FULL_BUILD_PERCENT)])
    counted = {target for allowance in config.flags.values() for target in allowance.targets or ()}
    if missing := sorted(
        target for target in {*config.gpu_targets, *counted} - {"host"} if not proof.has_target(target)
    ):
        yield Problem(
            f"{name} does not build for {listing(missing)}, which the budget's numbers were taken on. "
            "A suppression may be needed only there",
            ProblemKind.MISSING_TARGET,
        )


def concerned(configs: Sequence[Budget], flags: Iterable[str], catalogue: Catalogue) -> list[Budget]:
    """The configs that may need one of these suppressions. A compiler that lacks a flag cannot print it."""
    covered = {member for flag in flags for member in (flag, *catalogue.descendants(flag))}

    def lacks_them(compiler: Compiler | None) -> bool:
        # A name alone may be that of a vendor's or a trunk build, which has more flags than the release.
        known = catalogue.flags_of(compiler) if compiler and compiler.base else None
        return known is not None and known.isdisjoint(covered)

    return [config for config in configs if not lacks_them(config.compiler)]


def refusal(unproved: Sequence[Budget], found: Compiler, configs: BudgetConfigs) -> str:
    """Why --write is refused. `found` is the first lane's compiler."""
    wanted = unproved[0].compiler
    if len(configs) == 1 and wanted:
        name = f"an older build of {found.name}" if found.name == wanted.name else found.name
        return (
            f"--write needs the budget's compiler, {wanted.name}, or a newer one, and this is {name}. "
            "Pass --compiler."
        )
    return (
        f"--write needs every lane, and {not_compiled(unproved)}. Add -p with each one's build folder, or "
        "--with and its compiler. Two configs of one compiler need two builds."
    )


def not_compiled(unproved: Sequence[Budget]) -> str | None:
    names = ", ".join(
        f"{config.config} ({config.compiler.name})" if config.compiler else config.config
        for config in unproved
    )
    return f"nothing was compiled for {names}" if names else None


def _answers_for(compiler: Compiler, config: Budget, is_only_config: bool) -> bool:
    """An older compiler may lack the warning. A newer one counts only if the budget has no other config."""
    wanted = config.compiler
    if wanted is None or wanted.is_only_a_family:
        return wanted is None or wanted.family == compiler.family
    if compiler.name == wanted.name:
        return set(wanted.added) <= (catalogue().flags_of(compiler) or set())
    return is_only_config and compiler.is_same_or_newer_than(wanted)


def _fingerprint(lanes: Sequence[Lane]) -> frozenset[str | Compiler]:
    """The compilers, and the options that tell one build of a project from another whatever its folder."""
    words = {word for lane in lanes for entry in lane.entries for word in entry.arguments}
    defining = ("-D", "-U", "-O", "-m", "-std=", "--offload-arch")
    options = (word for word in words if word.startswith(defining) and "/" not in word)
    return frozenset([*(lane.compiler for lane in lanes), *options])
