"""The names of warning flags, as compilers print them and as people type them."""

import re

from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import clip

UNFLAGGED = "unflagged"
# A generated header does nothing under this macro.
BYPASS_MACRO = "WARNBUDGET_NO_SUPPRESSIONS"
NAME = r"[A-Za-z#][A-Za-z0-9#+=_-]{0,150}"
_FLAG = re.compile(f"-W{NAME}")
# cl.exe and nvcc number their warnings.
_NUMBER = re.compile(r"[CD]\d{4,5}|#\d{1,6}(?:-D)?")
_DECORATION = re.compile(r"(?:-W)?(?:no-)?(?:error=)?")
_ARGUMENT = re.compile(r"(?<!shadow)=(?!\d$).*|=$")
GCC_REFERENCE = "https://gcc.gnu.org/onlinedocs/gcc/Option-Index.html"
_MSVC_REFERENCE = "https://learn.microsoft.com/cpp/error-messages/compiler-errors-1/c-cpp-build-errors"
_NVCC_REFERENCE = "https://docs.nvidia.com/cuda/cuda-compiler-driver-nvcc/"

# A syntax-only compile may not print these. They come from code generation, from the driver, or from the
# layout of a struct, which clang works out only when code needs it.
BACK_END = frozenset(
    f"-W{name}"
    for name in """atomic-alignment attribute-warning backend-plugin frame-larger-than inline-asm
    linker-warnings misexpect packed packed-non-pod padded padded-bitfield pass-failed profile-instr-missing
    profile-instr-out-of-date profile-instr-unprofiled psabi source-mgr stack-exhausted sync-alignment
    unaligned-access unused-command-line-argument""".split()  # noqa: SIM905
)
# Under -flto, gcc finds these when it links.
AT_LINK_TIME = frozenset(
    f"-W{name}"
    for name in """aggressive-loop-optimizations alloc-size-larger-than alloc-zero alloca-larger-than
    array-bounds attribute-warning dangling-pointer format-overflow format-truncation frame-larger-than
    free-nonheap-object inline lto-type-mismatch maybe-uninitialized mismatched-dealloc mismatched-new-delete
    nonnull null-dereference odr psabi restrict return-local-addr stack-usage strict-overflow string-compare
    stringop-overflow stringop-overread stringop-truncation suggest-final-methods suggest-final-types
    uninitialized use-after-free vla-larger-than zero-length-bounds""".split()  # noqa: SIM905
)


def canonical(spelling: str) -> str:
    """`-Wx` for `x`, `-Wno-x`, `-Werror=x`, gcc's `-Wx=` and clang's `-Wx=detail`."""
    return "-W" + _ARGUMENT.sub("", _DECORATION.sub("", spelling, count=1))


def is_flag(text: str) -> bool:
    return _FLAG.fullmatch(text) is not None


def is_number(text: str) -> bool:
    """Whether this is cl.exe's `C4996` or nvcc's `#177-D`, which are budgeted as flags are."""
    return _NUMBER.fullmatch(text) is not None


def parse_flag(text: str) -> str:
    """A flag that a user typed, in the budget's spelling: `-Wshadow` for `shadow`, `#177-D` for `177-d`."""
    text = text.strip()
    if text == UNFLAGGED:
        return text
    if is_number(text.upper()):
        return text.upper()
    if "-" in text and is_number(f"#{text.upper()}"):
        return f"#{text.upper()}"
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


def can_be_suppressed(flag: str) -> bool:
    """False for options such as -Werror, which look like a flag but do not name a warning."""
    switches = ("-Werror", "-Weverything", "-Wfatal-errors", "-Wsystem-headers")
    return is_flag(flag) and flag not in switches and flag == canonical(flag)


def reference_url(flag: str) -> str:
    if is_number(flag):
        return _NVCC_REFERENCE if flag.startswith("#") else _MSVC_REFERENCE
    anchor = re.sub(r"[^a-z0-9]+", "-", flag.lower()).strip("-")
    return "https://clang.llvm.org/docs/DiagnosticsReference.html" + (
        "" if flag == UNFLAGGED else f"#{anchor}"
    )
