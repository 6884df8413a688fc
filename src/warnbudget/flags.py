"""The names of warning flags, as compilers print them and as people type them."""

import re

from warnbudget.errors import WarnbudgetError
from warnbudget.words import clip

UNFLAGGED = "unflagged"
NAME = r"[A-Za-z#][A-Za-z0-9#+=_-]{0,150}"
_FLAG = re.compile(f"-W{NAME}")
_DECORATION = re.compile(r"(?:-W)?(?:no-)?(?:error=)?")
_ARGUMENT = re.compile(r"(?<!shadow)=(?!\d$).*|=$")

# These come from code generation or the driver, so a syntax-only compile may not print them.
BACK_END = frozenset(
    f"-W{name}"
    for name in """atomic-alignment attribute-warning backend-plugin frame-larger-than inline-asm
    linker-warnings misexpect pass-failed profile-instr-missing profile-instr-out-of-date
    profile-instr-unprofiled psabi source-mgr stack-exhausted sync-alignment
    unused-command-line-argument""".split()  # noqa: SIM905
)


def canonical(spelling: str) -> str:
    """`-Wx` for `x`, `-Wno-x`, `-Werror=x`, gcc's `-Wx=` and clang's `-Wx=detail`."""
    return "-W" + _ARGUMENT.sub("", _DECORATION.sub("", spelling, count=1))


def is_flag(text: str) -> bool:
    return _FLAG.fullmatch(text) is not None


def typed(text: str) -> str:
    """The flag, or `unflagged`, that a user means."""
    text = text.strip()
    if text == UNFLAGGED:
        return text
    flag = canonical("-" + text if re.match("W[a-z#]", text) else text)
    if not is_flag(flag):
        raise WarnbudgetError(
            f"'{clip(text, 60)}' is not a warning flag. Write one like -Wshadow or shadow, or {UNFLAGGED}."
        )
    return flag


def silencing(flag: str) -> str:
    return f"-Wno-{flag[2:]}"


def demoting(flag: str) -> str:
    return f"-Wno-error={flag[2:]}"


def is_warning_option(argument: str) -> bool:
    """Whether a compiler argument turns warnings on or off, unlike `-Wl,...`."""
    return is_flag(argument) or argument in ("-w", "-W", "-pedantic", "-pedantic-errors")


def can_be_suppressed(flag: str) -> bool:
    """False for the options that look like a warning's flag and switch far more."""
    switches = ("-Werror", "-Weverything", "-Wfatal-errors", "-Wsystem-headers")
    return is_flag(flag) and flag not in switches and flag == canonical(flag)
