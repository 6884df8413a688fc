"""Lines that look like a compiler's diagnostic, in a form that no dialect reads.

Such a log must not pass for a clean build. A line has to name a C or C++ file and a line in it, right beside
a word such as `warning`, so that the output of tests and of other tools does not match.
"""

from warnbudget.logs.syntax.grammar import HEAD_CHARS, bracket
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.paths import C_FILE_SUFFIX

_PLACE = (
    rf"""\w{C_FILE_SUFFIX}["']?(?:[:,|]? *[(\[]? *(?:[Ll]ine[ =:]*)?\d{{1,9}}(?!\d)| at line \d+)"""
    r"(?:[.:,-] ?(?:[Cc]ol(?:umn)?[ =.]*)?\d{1,9}(?!\d))*"
)
_SEVERITY = r"(?i:warn(?:ing)?|(?:fatal |severe |serious )?error)(?![a-z_])"
_OTHER_COMPILERS = lazy_regex(
    # "a.c", line 3: warning: ...      a.c(3) : Warning[Pe177]: ...      "a.c", line 3.5: 1506-280 (W) ...
    rf"{_PLACE}[\s:)|,>-]+\[?(?:{_SEVERITY}|[\d-]+ \([WESU]\)|[WE]\d{{3,5}}\b)"
    # Warning W8004 a.c 12: ...        ::warning file=a.c,line=3::...    NVC++-W-0155-... (a.c: 3)
    rf"""|(?<![\w-]){_SEVERITY}(?:\[\w+\]| [A-Z#]*\d+)?[\]:]* """
    rf"""(?:file=|in |at )?["']?[^\s"']*{_PLACE}(?![\])])"""
    rf"|\b[A-Z+]+-[WSF]-\d{{4}}-.*{_PLACE}"
    # {"severity": "warning", "file": "a.c", "line": 3}
    rf'|"(?:kind|level|severity|type)": ?"(?i:warning|error)"(?=.*"line")(?=.*{C_FILE_SUFFIX}")'
    rf'|{C_FILE_SUFFIX}"(?=.*"line").*"(?:kind|level|severity|type)": ?"(?i:warning|error)"'
    r'|^\s*"(?:kind|level)": "warning",?$'
)
# a.c:3:5: some word: ...
_UNKNOWN_SEVERITY = lazy_regex(rf"\w{C_FILE_SUFFIX}:\d+:\d+: ([^\s:'\"‘«»`][^:'\"‘«»`]{{1,40}})(?:: |\uff1a)")
_NO_WARNING = lazy_regex(
    r"(?i:note|remark|info\w*|debug|message|optimized|missed|style|performance|portability|runtime error"
    r"|(?:in|required|recursively) .*)"
)
# The assembler, moc and SWIG complain about a C file like this, and none of them compiles it.
_ANOTHER_TOOL = lazy_regex(r"[a-z]:\d+: Warning(?: \d{3})?: (?!.*\[-W)")
_HAS_A_PLACE = lazy_regex(_PLACE)
_ARROW = lazy_regex(rf"(?:-->|┌─|╭─) ?\[?\S*{_PLACE}")
OPENS_WITH_SEVERITY = lazy_regex(rf"(?<![\w-]){_SEVERITY}(?:\[[\w-]+\])?: ")


def looks_like_a_diagnostic(line: str) -> bool:
    head = line[:2000]
    if _HAS_A_PLACE.search(head) is None and '"' not in head:
        return False
    if _ANOTHER_TOOL.search(head):
        return False
    if _OTHER_COMPILERS.search(head) or (bracket(line) and _HAS_A_PLACE.search(head)):
        return True
    word = _UNKNOWN_SEVERITY.search(head)
    return word is not None and word[1].count(" ") < 5 and not _NO_WARNING.fullmatch(word[1])


def has_its_place_below(line: str, below: str) -> bool:
    """`warning: ...` and then ` --> a.c:3:5`."""
    return bool(OPENS_WITH_SEVERITY.search(line, 0, HEAD_CHARS) and _ARROW.search(below, 0, 2000))
