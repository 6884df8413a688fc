"""Where gcc's options differ from the flags that it prints."""

from warnbudget.model.shipped import catalogue

# gcc warns that each of these is ignored without -Wformat, and distributions turn some of them on.
NEED_FORMAT = ("-Wformat-nonliteral", "-Wformat-security", "-Wformat-y2k")
_TAKE_A_SIZE = (
    *(f"-W{what}larger-than" for what in ("", "alloc-size-", "alloca-", "frame-", "vla-")),
    "-Wstack-usage",
)
_SUGGESTED_ATTRIBUTES = ("cold", "const", "format", "malloc", "noreturn", "pure")
# The option that turns a flag on, where the flag's own name does not: gcc wants a value, or a newer name.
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
    return [f"-Wno-error={name}" for name in exact_names(flag)]


def exact_names(flag: str) -> list[str]:
    """The flag's names without -W, as -Wno-error= and a pragma need them.

    gcc wants `=` after a flag that takes a value, as in -Wno-error=frame-larger-than=. That is the only such
    flag that clang also has, and clang accepts the `=`.
    """
    suffix = "=" if flag in (*_TAKE_A_SIZE, "-Waligned-new") else ""
    return [name + suffix for name in _names(flag)]


def turning_on(flag: str) -> str:
    return _TURNED_ON_BY.get(flag, flag)


def only_language(flag: str) -> str | None:
    """The one language, `c` or `c++`, in which gcc accepts -Wno-x for this flag. None if both do."""
    if flag == "-Waligned-new":
        return "c++"
    return next((language for language, flags in catalogue().gcc_only_in.items() if flag in flags), None)


def is_for_another_language(flag: str) -> bool:
    """Whether gcc lists the flag although it is no warning of C or C++, as with Fortran's."""
    is_for_c = flag in catalogue().portable_flags or flag in _TURNED_ON_BY or only_language(flag)
    return flag in catalogue().gcc_flags and not (is_for_c or flag.startswith(("-Wformat", "-Wabi")))


def _names(flag: str) -> list[str]:
    if flag == "-Wsuggest-attribute":
        return [f"suggest-attribute={attribute}" for attribute in _SUGGESTED_ATTRIBUTES]
    return [flag[2:]]
