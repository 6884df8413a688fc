"""Which of a lane's budgeted sites a -Wno-x option may hide."""

from warnbudget.budget.model import Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler


def hidden_debt(flag: str, config: Budget, printed_by: Compiler | None, catalogue: Catalogue) -> list[str]:
    """The config's budgeted flags that may lose sites when `flag` is silenced.

    `printed_by` is the compiler that printed sites under `flag`. Another compiler may know the flag and
    print the same sites under another name: clang 19 obeys -Wno-format-signedness, yet prints -Wformat.
    """
    compiler, known = config.compiler, catalogue.flags_of(config.compiler)
    budgeted = [name for name, allowance in config.flags.items() if allowance.total]
    if known is not None and flag not in known:
        return [name for name in budgeted if name == flag]
    family = compiler.family if compiler else None
    members = {flag, *catalogue.members(flag, family)}
    is_same_compiler = bool(compiler and printed_by and not compiler.differs_from(printed_by))
    may_rename = compiler is not None and not is_same_compiler and family != "gcc"
    return [
        name for name in budgeted if name in members or (may_rename and _are_related(flag, name, catalogue))
    ]


def _are_related(flag: str, other: str, catalogue: Catalogue) -> bool:
    """Whether a release of clang may have moved warnings from one of these flags to the other."""
    is_group_member = other in (*catalogue.parents(flag), *catalogue.children(flag))
    return is_group_member or flag.startswith(f"{other}-") or other.startswith(f"{flag}-")
