"""What each cause means, for a reader who has not seen the manual."""

from collections.abc import Iterable

from warnbudget.verdict.model import CODE, NEW_FLAG, UNKNOWN, WIDENED

_MEANINGS = {
    NEW_FLAG: "The earlier compiler does not have this flag, so it may be reporting old code.",
    WIDENED: "The compiler changed, and a flag that it already had now finds more.",
    CODE: "The compiler is the same, so the code or its options changed.",
    UNKNOWN: "It may be the code or the compiler: the earlier compiler's flags are not known.",
    "regrouped": "The same places are now reported under another flag.",
    "narrowed": "The compiler changed, and this flag now finds less, even in code that is unchanged.",
    "dropped": "The new compiler does not have this flag.",
}


def meanings(causes: Iterable[str | None]) -> dict[str, str]:
    present = set(causes)
    return {cause: meaning for cause, meaning in _MEANINGS.items() if cause in present}
