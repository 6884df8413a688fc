"""A budget as plain values."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from itertools import repeat

from warnbudget.model.compiler import Compiler
from warnbudget.model.site import Site
from warnbudget.support.patterns import Patterns, exact_name, exactly

DEFAULT_CONFIG = "default"
SILENCE, DEMOTE = "silence", "demote"
# How a child of a silenced flag is turned back on: as the build has it, or never as an error.
KEEP, WARN = "keep", "warn"
# What `suppress --format` can write, and so what an entry of `generate` may ask for.
GENERATED_FORMATS = (
    *("flags", "rsp", "cmake", "meson", "make"),
    *("pragma", "pragma-push", "pragma-pop", "mappings", "json"),
)


@dataclass(frozen=True)
class Allowance:
    """How many sites one flag may have: `max` in all, or a number for each pattern of `paths`."""

    max: int = 0
    paths: Mapping[str, int] | None = None
    reason: str | None = None
    expires: date | None = None
    # A limit for each GPU target, beside the total. A target that is not listed has 0.
    targets: Mapping[str, int] | None = None
    # How many units had the flag turned off when the number was taken.
    off_in: int = 0

    @property
    def total(self) -> int:
        return self.max if self.paths is None else sum(self.paths.values())

    def pattern_for(self, site: Site) -> str | None:
        """The pattern that counts the site. None if the flag has no `paths`, or no pattern matches."""
        if self.paths and site.links:
            # Budgets of releases before 0.3.0 name such a file by its link.
            return self._patterns.last_match_of_any([site.path, *site.links])
        return self._patterns.last_match(site.path) if self.paths else None

    def limit(self, pattern: str | None) -> int:
        return self.max if self.paths is None else self.paths.get(pattern or "", 0)

    def sites_per_pattern(self, sites: Sequence[Site]) -> Counter[str | None]:
        """How many of the sites each pattern counts. Those that no pattern counts are under None."""
        return Counter(map(self.pattern_for, sites) if self.paths else repeat(None, len(sites)))

    def slack(self, sites: Sequence[Site]) -> int:
        """How much of the allowance these sites leave unused."""
        return self.total - sum(
            min(used, self.limit(pattern)) for pattern, used in self.sites_per_pattern(sites).items()
        )

    def with_renamed_files(self, renames: Mapping[str, str]) -> "Allowance":
        if not self.paths:
            return self
        limits: Counter[str] = Counter()
        for pattern, limit in self.paths.items():
            new_name = renames.get(exact_name(pattern) or "")
            limits[exactly(new_name) if new_name else pattern] += limit
        return replace(self, paths=dict(limits))

    @cached_property
    def _patterns(self) -> Patterns:
        return Patterns(self.paths or ())


@dataclass(frozen=True)
class Suppression:
    mode: str = SILENCE
    reason: str | None = None
    expires: date | None = None
    paths: tuple[str, ...] = ()
    # Other spellings of those paths on the compiler's command line, which mapping files must match.
    spellings: tuple[str, ...] = ()
    # The children to turn back on. None leaves the choice to the catalogue.
    children: Mapping[str, str] | None = None

    def covers(self, site: Site) -> bool:
        """Whether the site is in the entry's `paths`. An entry without paths covers the whole project."""
        return self._patterns.match(site.path)

    @cached_property
    def _patterns(self) -> Patterns:
        return Patterns(self.paths or ["**"])


@dataclass(frozen=True)
class Avalanche:
    sites: int = 10
    occurrences: int = 500
    action: str = "fail"

    @property
    def lets_new_flags_pass(self) -> bool:
        return self.action == "propose"


@dataclass(frozen=True)
class GeneratedEntry:
    """A file of suppressions that is written again whenever the budget changes."""

    # Relative to the project's root, with forward slashes.
    path: str
    format: str
    demote_budgeted: bool = False


@dataclass(frozen=True)
class Budget:
    """One config of a budget file, with the keys that all configs share."""

    compiler: Compiler | None = None
    # The previous compiler, kept when a bump was saved from a failed build. That build stopped early, so
    # a later one may show more flags that are new since this compiler.
    bumped_from: Compiler | None = None
    units: int | None = None
    ignore: tuple[str, ...] = ()
    avalanche: Avalanche = Avalanche()
    flags: Mapping[str, Allowance] = field(default_factory=dict)
    suppress: Mapping[str, Suppression] = field(default_factory=dict)
    config: str = DEFAULT_CONFIG
    # True when `units` counts each libtool unit once. Release 0.1.0 counted it once for each of its names.
    units_exact: bool = False
    # The lane's build folder, relative to the project's root.
    build: str | None = None
    # The compiler to run in place of the one that the compilation database records.
    executable: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    # The full version as the compiler prints it, such as 23.1.3.
    compiler_version: str | None = None
    # The GPU targets that the numbers were taken on.
    gpu_targets: tuple[str, ...] = ()
    generate: tuple[GeneratedEntry, ...] = ()
    # Patterns of the sources that code is generated for, to count back-end warnings. Empty means all.
    codegen_for: tuple[str, ...] = ()

    def with_shared_keys_of(self, other: "Budget") -> "Budget":
        """This config with the other's values for the keys that all configs share."""
        return replace(
            self,
            ignore=other.ignore,
            avalanche=other.avalanche,
            suppress=other.suppress,
            generate=other.generate,
        )

    def with_renamed_files(self, renames: Mapping[str, str]) -> "Budget":
        """This config with each renamed file's entry in `paths` under the file's new name."""
        if not renames:
            return self
        return replace(
            self, flags={flag: entry.with_renamed_files(renames) for flag, entry in self.flags.items()}
        )

    @property
    def total(self) -> int:
        """The sites allowed for all flags together."""
        return sum(allowance.total for allowance in self.flags.values())

    @property
    def is_per_target(self) -> bool:
        return any(allowance.targets is not None for allowance in self.flags.values())

    def silenced(self, sites: Iterable[Site]) -> list[Site]:
        """The sites that a build which uses the suppressions would not print."""
        entries = {flag: entry for flag, entry in self.suppress.items() if entry.mode == SILENCE}
        return [site for site in sites if site.flag in entries and entries[site.flag].covers(site)]

    def counted(self, sites: Iterable[Site]) -> list[Site]:
        """The sites that are not under a pattern of `ignore`."""
        if not self.ignore:
            return list(sites)
        ignored = Patterns(self.ignore)
        return [site for site in sites if site.path is None or not ignored.match(site.path)]
