from support import need, write, write_database

from warnbudget.edits import tally
from warnbudget.edits.drafts.change import Change
from warnbudget.edits.proof.fix_loop import FixLoop
from warnbudget.edits.proof.prove import prove
from warnbudget.edits.proof.safety import EditSafety
from warnbudget.edits.proof.trial import TrialRunner
from warnbudget.edits.reasons import Why
from warnbudget.edits.scope import Scope
from warnbudget.edits.sources import Sources
from warnbudget.project.lanes.for_proof import open_lanes
from warnbudget.project.project import Project
from warnbudget.source.splice import Splice

SOURCE = """\
// 1
int f(int unused) { return 2; }
// 3
int g(int used) { return used; } // 4
int h(int other) { return 5; }
// 6
// 7
"""


def replacing(old, new, path="a.cpp"):
    start = SOURCE.index(old)
    return Change((Splice(path, start, start + len(old), new.encode()),))


def proved(changes, *others):
    write("a.cpp", SOURCE), write("unread.h", SOURCE)
    write_database([need("clang++-23"), "-Wall", "-Wextra", "-c", "a.cpp"])
    project = Project.open()
    with open_lanes(project, ["."], compilers=list(map(need, others))) as opened:
        return prove(opened.session, Sources(project.roots), opened.lanes, changes)


def test_each_harmful_change_is_blamed_and_the_rest_are_kept():
    expected = {
        replacing("// 1", "\n\n// shifts every site"): None,
        replacing("return 2", "return 20"): Why.CHANGES_CODE,
        replacing("// 3", "#define used ;"): Why.DOES_NOT_COMPILE,
        replacing("// 4", ""): None,
        replacing("int h", "\t int h"): None,
        replacing("// 6", "static int i(int more) { return 0; }"): Why.NEW_SITE,
        replacing("// 7", "#pragma clang diagnostic push"): Why.NEW_SITE,
        replacing("// 7", "", "unread.h"): Why.NOT_EDITABLE,
    }
    proof = proved(expected, "g++")
    assert {
        change: (change in proof.refused and proof.refused[change].kind) or None for change in expected
    } == expected
    assert proof.draft.changes == tuple(change for change, why in expected.items() if why is None)
    assert [[site.line for site in sites] for sites in proof.sites.values()] == [[4, 7], [4, 7]]


def test_a_site_that_goes_does_not_pay_for_another_of_its_flag():
    removal, addition = (
        replacing("int unused", "int"),
        replacing("// 7", "__attribute__((unused)) static void i(int unused) {}"),
    )
    proof = proved([removal, addition])
    assert (proof.draft.changes, proof.refused[addition].kind) == ((removal,), Why.NEW_SITE)


def test_an_edit_from_outside_is_tallied_like_a_fix_it():
    write("a.cpp", SOURCE)
    write_database([need("clang++-23"), "-Wextra", "-c", "a.cpp"])
    project = Project.open()
    with open_lanes(project, ["."]) as opened:
        runner = TrialRunner(opened.session, Sources(project.roots), opened.lanes)
        runner.survey(runner.unsurveyed)
        loop = FixLoop(runner, EditSafety(runner), [replacing("int unused", "int"), replacing("5;", ";")])
        loop.run()
    assert [
        site.line
        for site in tally.fixed_sites(
            runner, loop, Scope.of(opened.lanes, opened.lanes, frozenset(), [], unsafe=False)
        )
    ] == [2]
    assert list(tally.rejected_elsewhere(loop)) == []


def test_a_harm_that_takes_two_edits_costs_only_one_of_them():
    first, second = replacing("// 1", "typedef int T;"), replacing("// 7", "typedef long T;")
    harmless = replacing("int unused", "int")
    assert len(proved([first, harmless, second]).draft.changes) == 2
