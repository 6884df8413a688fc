"""Taking the project's own path out of a text, so that a stored result holds when the checkout moves."""

import os
import re

from warnbudget.support.memo import Memo
from warnbudget.support.paths import Roots, normalize

# In stored text, a private-use character stands for each name of a root, such as its path through a link.
_FIRST_MARK = 0xF0000


class Checkout:
    def __init__(self, roots: Roots) -> None:
        self.roots = roots
        # A path as the sites name it, and a real path from the root. Every unit asks about the same headers.
        self.site_path: Memo[str, str] = Memo(roots.resolve)
        self.relative = Memo(roots.relative)
        names = (os.path.normpath(name) for name in roots.names if os.path.isabs(name))
        self.tops = [top for top in dict.fromkeys(names) if top != os.sep and self._is_root(top)]
        marks = [(top, chr(_FIRST_MARK + index)) for index, top in enumerate(self.tops)]
        self._marks = dict(sorted(marks, key=lambda mark: -len(mark[0])))
        any_top = "|".join(map(re.escape, self._marks)) or "(?!)"
        self._in_option = re.compile(rf"""(^(?:-[\w-]+)?|[=,"'])(?:{any_top})(?![\w.-])""")

    def portable(self, text: str) -> str:
        """The text with a mark in place of each root that begins a path."""
        for top, mark in self._marks.items():
            text = re.sub(rf"{re.escape(top)}(?<![\w./-].{{{len(top)}}})(?![\w.-])", mark, text)
        return text

    def portable_command(self, text: str) -> str:
        """The same for a command, where a root may follow `-I` directly. `local` cannot undo this."""
        for top, mark in self._marks.items():
            text = text.replace(top, ascii(mark))
        return text

    def local(self, data: bytes) -> str:
        """Undoes `portable`. It takes UTF-8, since replacing the marks before decoding is faster."""
        for top, mark in self._marks.items():
            data = data.replace(mark.encode(), top.encode(errors="surrogatepass"))
        return data.decode(errors="surrogatepass")

    def from_root(self, option: str) -> str:
        """`-I./include` for `-I/home/me/project/include`."""
        return self._in_option.sub(r"\1.", option) if "/" in option else option

    def _is_root(self, folder: str) -> bool:
        return self.roots.relative(normalize(folder)) == "."
