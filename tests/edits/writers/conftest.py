from pathlib import Path

import pytest
from support import read, tool, write

from warnbudget.edits.writers.request import EditRequest
from warnbudget.edits.writers.table import has_writer, write_edits
from warnbudget.model.compiler import Compiler, parse_compiler
from warnbudget.source.file import SourceFile


class Rewriter:
    """Applies the writers' edits to one file, with a real compiler and without the proof of `fix`."""

    def __init__(self):
        # By line: why a site was left, and whether a cast was marked as narrowing.
        self.left, self.narrows = {}, {}

    def __call__(self, text, *options, program="clang-22", name="a.cpp"):
        self.command = [program, "-fsyntax-only", *options, name]
        if "clang" in program:
            self.command += ["-fdiagnostics-print-source-range-info", "-ferror-limit=0"]
        file = SourceFile(name, text if isinstance(text, bytes) else text.encode())
        compiler = parse_compiler(program) or Compiler("gcc-12")
        sites = self.compile(file.data).sites
        headers = [SourceFile(str(path), path.read_bytes()) for path in Path().glob("*.h")]
        offers = {}
        for site in filter(has_writer, sites):
            edits = write_edits(EditRequest(site, file, compiler, name.endswith(".c"), sites, headers.copy))
            if isinstance(edits, str):
                self.left[site.line] = edits
            else:
                offers[site], self.narrows[site.line] = edits, edits[0].narrows
        while True:
            data = applied(file, {edits[0].fixit for edits in offers.values()}, compiler)
            after = self.compile(data)
            failed = {error.line for error in after.errors}
            if not failed:
                assert len(list(filter(has_writer, after.sites))) == len(
                    list(filter(has_writer, sites))
                ) - len(offers)
                return data if isinstance(text, bytes) else data.decode()
            retried = {site: edits[1:] for site, edits in offers.items() if site.line in failed}
            assert retried and all(retried.values()), (data, after.errors)
            offers |= retried

    def compile(self, data):
        write(next(word for word in self.command if word.startswith("a.")), data)
        return read(tool(*self.command, succeeds=None))

    def lines(self, prelude, cases, *options, **keywords):
        """Each case is a statement of the function that `prelude` opens. Gives the new statement, or why not."""
        first = prelude.count("\n") + 2
        lines = self("\n".join([prelude, *cases, "}\n"]), *options, **keywords).splitlines()
        return {case: self.left.get(line, lines[line - 1]) for line, case in enumerate(cases, first)}


def applied(file, fixits, compiler=None):
    data = file.data
    for edit in sorted((edit for fixit in fixits for edit in fixit.edits), reverse=True):
        start, end = (
            file.offset(edit.line, edit.column, compiler),
            file.offset(edit.end_line, edit.end_column, compiler),
        )
        data = data[:start] + edit.text.encode(errors="surrogateescape") + data[end:]
    return data


@pytest.fixture
def rewrite():
    return Rewriter()


@pytest.fixture
def apply():
    return lambda file, fixit: applied(file, [fixit] if fixit else [])
