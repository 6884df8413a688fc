"""What a compile command's options say: its GPU targets, and which warnings are on."""

import re
from collections.abc import Iterable, Sequence

from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler
from warnbudget.model.flags import canonical, is_flag
from warnbudget.support.paths import is_source

_OFFLOAD = re.compile(r"--(?:offload-arch|cuda-gpu-arch|amdgpu-target)=(.+)")
_LTO = re.compile(r"-f(?:no-)?lto(?:=|$)")
_NAMES_AN_OUTPUT = ("-o", "-MF", "-MT", "-MQ", "-MJ")
_LONG = {
    "--no-warnings": "-w",
    "--all-warnings": "-Wall",
    "--extra-warnings": "-Wextra",
    "--pedantic": "-pedantic",
    "--pedantic-errors": "-pedantic-errors",
}
MUTING = ("-w", "--no-warnings")
_ALIASES = {"-W": "-Wextra", "-pedantic": "-Wpedantic", "-pedantic-errors": "-Wpedantic"}
# Options can come from these without showing in the command.
_HIDES_OPTIONS = ("@", "--config", "-specs", "--specs", "-Xarch_")


def shared(arguments: Sequence[str]) -> tuple[str, ...]:
    """The arguments less the source and the outputs, which leaves what a target's units have in common."""
    return tuple(
        word
        for before, word in zip(("", *arguments), arguments, strict=False)
        if word not in _NAMES_AN_OUTPUT
        and before not in _NAMES_AN_OUTPUT
        and not (is_source(word) and word[0] != "-" and before != "-include")
    )


def about_warnings(options: Iterable[str]) -> str:
    """Those that turn warnings on or off, unlike `-Wl,...`, each in its short spelling."""
    short = (f"-W{each[7:]}" if each.startswith("--warn-") else _LONG.get(each, each) for each in options)
    return " ".join(each for each in short if is_flag(each) or each == "-w" or each in _ALIASES)


def uses_lto(options: Sequence[str]) -> bool:
    last = next((each for each in reversed(options) if _LTO.match(each)), "-fno-lto")
    return last != "-fno-lto"


def offload_archs(options: Iterable[str]) -> list[str]:
    """The GPU targets as the options spell them, features included."""
    lists = (found[1] for found in map(_OFFLOAD.match, options) if found)
    return [arch for each in lists for arch in each.split(",") if arch]


def targets(options: Iterable[str]) -> list[str]:
    """The passes of a GPU compile, in the order that `-c` runs them."""
    devices = {arch.partition(":")[0] for arch in offload_archs(options)}
    return [*sorted(devices), "host"] if devices else []


def turns_off(options: Sequence[str], flag: str, compiler: Compiler | None, catalogue: Catalogue) -> bool:
    """Whether these options are known to leave the flag off. With no compiler, it must be so on any."""
    switches = [_ALIASES.get(each, each) for each in about_warnings(options).split()]
    if "-w" in switches:
        return True
    if compiler and compiler.has_options_of_its_own:
        return False
    if not is_flag(flag) or any(option.startswith(_HIDES_OPTIONS) for option in options):
        return False
    family, version = compiler and compiler.family, catalogue.version_of(compiler)
    answers = []
    if family != "gcc":
        versions = catalogue.prints_in(flag) & {version} if version else catalogue.prints_in(flag)
        # -pedantic turns on more than the group -Wpedantic lists.
        unlisted = "-Wpedantic" in switches
        answers += [
            clang_has_on(
                flag, switches, each, catalogue, unlisted or each in catalogue.partly_default_in(flag)
            )
            for each in versions
        ]
    if family != "clang" and flag in catalogue.gcc_flags:
        # Another release of gcc may have put the flag in a group.
        is_catalogued = compiler is not None and compiler.name == catalogue.gcc.name
        unlisted = not (is_catalogued or catalogue.gcc_switches(flag)) and "-Wall" in switches
        answers.append(_gcc_has_on(flag, switches, catalogue, unlisted))
    return not any(answers) if answers else _last_word({flag}, switches) is False


def clang_has_on(
    flag: str, switches: Sequence[str], version: int, catalogue: Catalogue, unless_named: bool = False
) -> bool:
    """The last option that names the flag or a group above it decides."""
    names = {flag, *catalogue.ancestors(flag, version)}
    # -Wno-everything names every flag. -Weverything only changes the default, even after that.
    named = _last_word({*names, "-Weverything"}, [each for each in switches if each != "-Weverything"])
    by_default = unless_named or "-Weverything" in switches or version in catalogue.default_in(flag)
    return by_default if named is None else named


def _gcc_has_on(flag: str, switches: Sequence[str], catalogue: Catalogue, unless_named: bool) -> bool:
    """The flag's own option decides, wherever it stands, and then that of the nearest group."""
    named = _last_word({flag}, switches)
    if named is not None:
        return named
    ways = catalogue.gcc_switches(flag)
    if any(_last_word(way, switches) is False for way in ways if len(way) == 1 and way != ["-Wall"]):
        return False
    by_groups = any(all(_last_word({group}, switches) for group in way) for way in ways)
    return by_groups or unless_named or flag not in catalogue.gcc_off_by_default


def _last_word(names: Iterable[str], switches: Sequence[str]) -> bool | None:
    """Whether the last option for one of these flags turns it on, or None if there is no such option."""
    for option in reversed(switches):
        if canonical(option) in names and not option.startswith("-Wno-error"):
            return not (option.startswith("-Wno-") or option.endswith("=0"))
    return None
