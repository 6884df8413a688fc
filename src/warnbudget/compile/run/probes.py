"""What one machine learns about its compilers and files during one run."""

import time
from collections.abc import Mapping

from warnbudget.compile.cache.checkout import Checkout
from warnbudget.compile.cache.file_view import FileView, KnownDigests
from warnbudget.compile.cache.includes import IncludeScanner
from warnbudget.compile.command.driver import Driver, DriverQuestion
from warnbudget.compile.run.listings import split_search_lists
from warnbudget.support.memo import Memo
from warnbudget.support.paths import Roots


class Probes:
    """The threads of a run share it. At worst, two of them work out the same answer."""

    def __init__(self, roots: Roots) -> None:
        self.began, self.checkout = time.time_ns(), Checkout(roots)
        self.driver, self.scanner = Driver(self.checkout), IncludeScanner()
        # The folders that a compiler searches when no -I names them.
        self.system_folders = Memo(_system_folders)
        self._digests: KnownDigests = {}
        self._latest: FileView | None = None

    def view(self, contents: Mapping[str, bytes | None]) -> FileView:
        """A fresh look at the files. Those that have not changed during the run are not read again."""
        view = self._latest = FileView(self.checkout, contents, self._digests)
        return view

    def shared_view(self, contents: Mapping[str, bytes | None]) -> FileView:
        """Compiles read mostly the same headers, so they share a view until it proves out of date."""
        view = self._latest
        return (
            view if view and view.given_contents == contents and view.is_reusable() else self.view(contents)
        )


def _system_folders(question: DriverQuestion) -> set[str]:
    return split_search_lists(question.ask("-fsyntax-only", "-Wp,-v")[1])[0]
