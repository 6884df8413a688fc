import pytest
from support import read, warning

EXPLANATION = "a.cpp:99:1: note: param returned here\n"


def steps(number, width=1):
    return "".join(
        f"a.cpp:{line}:1: note: in instantiation of function 'f<{'T' * width}>' requested here\n"
        f"{line:5} | f();\n      | ^\n"
        for line in range(1, number + 1)
    )


@pytest.mark.parametrize(("number", "cut"), [(9, "1 more backtrace step"), (200, "192 more backtrace steps")])
def test_a_long_backtrace_is_cut_and_the_explanation_stays(number, cut):
    (site,) = read(warning() + steps(number) + EXPLANATION).sites
    assert [note.line for note in site.notes] == [*range(1, 9), None, 99]
    assert site.notes[8].message == f"{cut} not shown"
    assert site.chain[-1].line == number


def test_notes_that_are_no_backtrace_are_not_cut_with_it():
    (site,) = read(warning() + EXPLANATION * 20 + steps(8)).sites
    assert len(site.notes) == 28 and all(note.path for note in site.notes)


def test_notes_too_long_to_read_say_so():
    (site,) = read(warning() + steps(8, width=9000) + EXPLANATION).sites
    assert "later notes are not shown" in site.notes[-1].message
