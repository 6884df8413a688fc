"""What a compile command's options say: its GPU targets, and which warnings are on."""

from collections.abc import Iterable, Sequence

from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler
from warnbudget.model.flags import canonical, is_flag
from warnbudget.model.option_table import Trait, look_up, options_with
from warnbudget.support.paths import is_source

MUTING = options_with(Trait.MUTES)
_OUTPUT_OPTIONS = frozenset(name.rstrip("*") for name in options_with(Trait.NAMES_OUTPUT))
_SHORT_SPELLINGS = {
    "--no-warnings": "-w",
    "--all-warnings": "-Wall",
    "--extra-warnings": "-Wextra",
    "--pedantic": "-pedantic",
    "--pedantic-errors": "-pedantic-errors",
}
_ALIASES = {"-W": "-Wextra", "-pedantic": "-Wpedantic", "-pedantic-errors": "-Wpedantic"}


def without_files(arguments: Sequence[str]) -> tuple[str, ...]:
    """The arguments without the source and the outputs: what the units of one target have in common."""
    return tuple(
        word
        for before, word in zip(("", *arguments), arguments, strict=False)
        if word not in _OUTPUT_OPTIONS
        and before not in _OUTPUT_OPTIONS
        and not (is_source(word) and word[0] != "-" and before != "-include")
    )


def warning_switches(options: Iterable[str]) -> str:
    """The options that turn warnings on or off, each in its short spelling. `-Wl,...` is not one."""
    short = (
        f"-W{word[7:]}" if word.startswith("--warn-") else _SHORT_SPELLINGS.get(word, word)
        for word in options
    )
    return " ".join(word for word in short if is_flag(word) or word == "-w" or word in _ALIASES)


def defining_options(options: Iterable[str]) -> frozenset[str]:
    """The options that tell a Debug build from a Release build."""
    return frozenset(option for option in options if option.startswith(("-O", "-DNDEBUG", "-std=")))


def uses_lto(options: Sequence[str]) -> bool:
    last = next((word for word in reversed(options) if look_up(word).has(Trait.LTO)), "-fno-lto")
    return last != "-fno-lto"


def targets(options: Iterable[str]) -> list[str]:
    """The passes of a GPU compile, in the order that `-c` runs them. For a log: there is no driver to ask."""
    lists = (option.joined_value for option in map(look_up, options) if option.has(Trait.GPU_TARGET))
    devices = {arch.partition(":")[0] for archs in lists for arch in archs.split(",") if arch}
    return [*sorted(devices), "host"] if devices else []


def turns_off(options: Sequence[str], flag: str, compiler: Compiler | None, catalogue: Catalogue) -> bool:
    """Whether we know that these options leave the flag off. If `compiler` is None: on every compiler."""
    switches = [_ALIASES.get(word, word) for word in warning_switches(options).split()]
    if "-w" in switches:
        return True
    if compiler and compiler.has_options_of_its_own:
        return False
    if not is_flag(flag) or any(look_up(word).has(Trait.HIDES_OPTIONS) for word in options):
        return False
    family, version = compiler and compiler.family, catalogue.version_of(compiler)
    answers = []
    if family != "gcc":
        versions = catalogue.prints_in(flag) & {version} if version else catalogue.prints_in(flag)
        # -pedantic turns on more than the group -Wpedantic lists.
        unlisted = "-Wpedantic" in switches
        answers += [
            clang_has_on(
                flag, switches, release, catalogue, unlisted or release in catalogue.partly_default_in(flag)
            )
            for release in versions
        ]
    if family != "clang" and flag in catalogue.gcc_flags:
        # Another release of gcc may have put the flag in a group.
        is_catalogued = compiler is not None and compiler.name == catalogue.gcc.name
        unlisted = not (is_catalogued or catalogue.gcc_switches(flag)) and "-Wall" in switches
        answers.append(_gcc_has_on(flag, switches, catalogue, unlisted))
    return not any(answers) if answers else _last_setting({flag}, switches) is False


def clang_has_on(
    flag: str, switches: Sequence[str], version: int, catalogue: Catalogue, unless_named: bool = False
) -> bool:
    """The last option that names the flag or a group above it decides."""
    names = {flag, *catalogue.ancestors(flag, version)}
    # -Wno-everything counts as naming every flag. -Weverything only changes what is on by default.
    named = _last_setting({*names, "-Weverything"}, [word for word in switches if word != "-Weverything"])
    by_default = unless_named or "-Weverything" in switches or version in catalogue.default_in(flag)
    return by_default if named is None else named


def _gcc_has_on(flag: str, switches: Sequence[str], catalogue: Catalogue, unless_named: bool) -> bool:
    """The flag's own option decides, wherever it stands, and then that of the nearest group."""
    named = _last_setting({flag}, switches)
    if named is not None:
        return named
    ways = catalogue.gcc_switches(flag)
    if any(_last_setting(way, switches) is False for way in ways if len(way) == 1 and way != ["-Wall"]):
        return False
    by_groups = any(all(_last_setting({group}, switches) for group in way) for way in ways)
    return by_groups or unless_named or flag not in catalogue.gcc_off_by_default


def _last_setting(names: Iterable[str], switches: Sequence[str]) -> bool | None:
    """Whether the last option for one of these flags turns it on, or None if there is no such option."""
    for option in reversed(switches):
        if canonical(option) in names and not option.startswith("-Wno-error"):
            return not (option.startswith("-Wno-") or option.endswith("=0"))
    return None
