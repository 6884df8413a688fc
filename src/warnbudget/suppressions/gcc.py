"""Where gcc's options differ from the flags that it prints."""

from warnbudget.model.catalogue import Catalogue

# gcc warns that each of these is ignored without -Wformat, and distributions turn some of them on.
NEED_FORMAT = ("-Wformat-nonliteral", "-Wformat-security", "-Wformat-y2k")
_TAKE_A_SIZE = (
    *(f"-W{what}larger-than" for what in ("", "alloc-size-", "alloca-", "frame-", "vla-")),
    "-Wstack-usage",
)
_SUGGESTED_ATTRIBUTES = ("cold", "const", "format", "malloc", "noreturn", "pure")
# An option that turns the flag on, where its own name is not one or is not the name that gcc complains of.
_TURNED_ON_BY = {
    **{flag: f"{flag}=1" for flag in _TAKE_A_SIZE},
    "-Wsuggest-attribute": "-Wsuggest-attribute=const",
    "-Wc++0x-compat": "-Wc++11-compat",
    "-Wc++1z-compat": "-Wc++17-compat",
    "-Wc++2a-compat": "-Wc++20-compat",
}


def silencing(flag: str) -> list[str]:
    return [f"-Wno-{name}" for name in _names(flag)]


def demoting(flag: str) -> list[str]:
    """gcc wants `=` after a flag that takes a value. clang has only -Wframe-larger-than, and takes it too."""
    suffix = "=" if flag in (*_TAKE_A_SIZE, "-Waligned-new") else ""
    return [f"-Wno-error={name}{suffix}" for name in _names(flag)]


def turning_on(flag: str) -> str:
    return _TURNED_ON_BY.get(flag, flag)


def only_language(flag: str, catalogue: Catalogue) -> str | None:
    """The one of C and C++ in which gcc lets the flag be silenced, if it refuses the other."""
    if flag == "-Waligned-new":
        return "c++"
    return next((language for language, flags in catalogue.gcc_only_in.items() if flag in flags), None)


def is_foreign(flag: str, catalogue: Catalogue) -> bool:
    """Whether gcc lists the flag although it is no warning of C or C++, as with Fortran's."""
    is_ours = flag in catalogue.portable_flags or flag in _TURNED_ON_BY or only_language(flag, catalogue)
    return flag in catalogue.gcc_flags and not (is_ours or flag.startswith(("-Wformat", "-Wabi")))


def _names(flag: str) -> list[str]:
    if flag == "-Wsuggest-attribute":
        return [f"suggest-attribute={attribute}" for attribute in _SUGGESTED_ATTRIBUTES]
    return [flag[2:]]
