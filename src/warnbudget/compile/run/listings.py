"""Making a compiler list the files that it reads and the folders that it searches."""

import os
import re
from pathlib import Path

from warnbudget.support.lazy_regex import lazy_regex

_ESCAPED_IN_RULE = lazy_regex(r"\\([ #])|\$(\$)")
_SEARCH_LISTS = lazy_regex(
    r'^(?:clang -cc1 version .*|ignoring \w+ directory ".*"|  as it is a non-system directory.*'
    r'|#include "\.\.\." search starts here:\n(?:.*\n)*?End of search list\.'
    r"|#embed <\.\.\.> search starts here:\n(?:.*\n)*?End of #embed search list\.)\n",
    re.M,
)
_SEARCH_FOLDER = lazy_regex(r'^ignoring \w+ directory "(.*)"$|^ (\S.*)$', re.M)
FRAMEWORK_MARK, HEADER_MAP_MARK = " (framework directory)", " (headermap)"


def for_clangs_front_end(*words: str) -> list[str]:
    return [forwarded for word in words for forwarded in ("-Xclang", word)]


def search_list_options(is_clang: bool) -> list[str]:
    return for_clangs_front_end("-v") if is_clang else ["-Wp,-v"]


def split_search_lists(output: str) -> tuple[set[str], str]:
    """The folders that each pass searches, or would search if they existed, and the rest of the output."""
    lists = "".join(_SEARCH_LISTS.findall(output))
    return set(map("".join, _SEARCH_FOLDER.findall(lists))), _SEARCH_LISTS.sub("", output)


class ReadLists:
    """The files in a scratch folder where a compiler lists what it reads."""

    def __init__(self, folder: Path) -> None:
        self._rule, self._headers = folder / "rule", folder / "headers"

    def options(self, is_clang: bool, passes: int) -> list[str]:
        if not is_clang:
            return ["-MD", "-MT", "x", "-MF", str(self._rule)]
        # We bypass clang's driver, which calls -MD unused in a compile for the device alone.
        words = ["-dependency-file", str(self._rule), "-MT", "x", "-sys-header-deps"]
        if passes > 1:  # Each pass overwrites the make rule, but appends to this list of headers.
            words += ["-header-include-file", str(self._headers)]
        return for_clangs_front_end(*words)

    def preprocessing_options(self, is_clang: bool, despite_missing_headers: bool = False) -> list[str]:
        """For one pass that only lists what it reads."""
        tolerant = ["-MG"] if despite_missing_headers else []
        if not is_clang:
            return ["-w", "-M", *tolerant, "-MT", "x", "-MF", str(self._rule)]
        # From clang 22 on, -M writes no rule in a compile for the device alone.
        return ["-w", "-E", "-o", os.devnull, *self.options(is_clang, 1), *for_clangs_front_end(*tolerant)]

    def take(self) -> tuple[list[str], bool]:
        """The files of the last run, and whether that is all of them. A missing header leaves no rule."""
        listed = _prerequisites(take_text(self._rule))
        headers = [re.sub(r"\\(.)", r"\1", line) for line in set(take_text(self._headers).splitlines())]
        return [path for path in listed + headers if path != os.devnull], bool(listed)


def _prerequisites(rules: str) -> list[str]:
    """The files in the first make rule."""
    text = rules.replace("\\\n", " ").partition("\n")[0].partition(": ")[2]
    if "\\" not in text and "$" not in text:
        return [word for word in text.split(" ") if word]
    words = re.findall(r"(?:\\ |[^ ])+", text)
    return [_ESCAPED_IN_RULE.sub(lambda found: found[1] or found[2], word) for word in words]


def take_text(file: Path) -> str:
    """Read the file and delete it, so that the next compiler run cannot be given this one's output."""
    try:
        text = os.fsdecode(file.read_bytes())
    except FileNotFoundError:
        return ""
    file.unlink()
    return text
