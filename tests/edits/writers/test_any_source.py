"""The writers guess from tokens, so they have to survive code that they do not understand."""

from hypothesis import given, settings
from hypothesis import strategies as st

from warnbudget.edits.writers.request import EditRequest
from warnbudget.edits.writers.table import write_edits
from warnbudget.model.compiler import Compiler
from warnbudget.model.site import Site, SourceRange
from warnbudget.source.file import SourceFile

PIECES = [*"n n n ( ) ( ) { } [ ] < > ; , : ? = += . * :: ~ 1 int T".split(), "(int)", "(int n)", "(n)", "{}"]  # noqa: SIM905
PIECES += [
    "template <class T>",
    "typedef",
    "using",
    "struct",
    "operator",
    "return",
    "auto",
    "\n#if A\n",
    "\n#else\n",
    "\n#endif\n",
]
MESSAGES = {
    "-Wunused-parameter": "unused parameter 'n'",
    "-Wsuggest-override": "'operator ~n' overrides a member function",
    "-Wold-style-cast": "use of old-style cast",
    "-Wsign-conversion": "implicit conversion changes signedness: 'int' to 'unsigned long'",
    "-Wshorten-64-to-32": "implicit conversion loses integer precision: 'long' to 'T' (aka 'int')",
}


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=14), st.booleans())
def test_every_site_gets_a_reason_or_edits_that_lie_in_the_file(pieces, is_c):
    file = SourceFile("a.cpp", " ".join(pieces).encode())
    spans = [SourceRange(*file.position(token.start), *file.position(token.end)) for token in file.tokens]
    for index, span in enumerate(spans):
        for flag, message in MESSAGES.items():
            site = Site("a.cpp", span.line, span.column, message, flag, ranges=(span, spans[index - 1]))
            answer = write_edits(EditRequest(site, file, Compiler("clang-22"), is_c, [site]))
            assert answer
            for edit in (
                []
                if isinstance(answer, str)
                else [edit for written in answer for edit in written.fixit.edits]
            ):
                assert file.offset(edit.line, edit.column) <= file.offset(edit.end_line, edit.end_column)
