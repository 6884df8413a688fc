"""The worker takes and returns plain data, so it can run in another process."""

import gc
import multiprocessing
import os
import weakref
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from compile.building import next_tick, script, spare
from support import need, write, write_database

from warnbudget.compile.cache.results import ResultCache
from warnbudget.compile.cache.store import Cache
from warnbudget.compile.command import database
from warnbudget.compile.command.compilers import Compilers
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.job import Goal
from warnbudget.compile.job_factory import JobFactory
from warnbudget.compile.run.probes import Probes
from warnbudget.compile.run.worker import execute
from warnbudget.support.paths import Roots


def prepare(goal=Goal.WARNINGS, **overrides):
    next_tick()
    probes, cache, overrides = Probes(Roots([os.getcwd()])), Cache(None), CompileOverrides(**overrides)
    compilers = Compilers(probes.driver, cache)
    job = JobFactory(probes, compilers).make(database.load(Path.cwd()).entries[0], overrides, goal)
    return ResultCache(cache, probes.view(overrides.contents), compilers), job


@pytest.fixture
def project():
    write("a.c", "#include <h.h>\n")
    write("late/h.h", "\n")
    compiler = script("cc", f'exec {need("clang-19")} "$@"')
    write_database(f"{compiler} -Wall -Iearly -Ilate -c a.c")


@pytest.mark.usefixtures("project")
def test_another_process_compiles_edited_contents_and_the_caller_caches_them():
    results, job = prepare(Goal.CODE, contents={os.path.abspath("late/h.h"): spare("h").encode()})
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        result = pool.submit(execute, results.request(job)).result()
    assert (results.mismatch(job, result), results.cached(job)) == (None, None)
    outcome = results.accept(job, result)
    assert [site.path for site in outcome.snapshot.sites] == ["late/h.h"]
    assert outcome.code
    assert (results.cached(job).snapshot, results.cached(job).code) == (outcome.snapshot, outcome.code)


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("file", "text", "why"),
    [
        ("late/h.h", "int other;\n", "late/h.h differs"),
        ("early/h.h", "\n", "that it looks for differs"),
        ("cc", '#!/bin/sh\nexec clang-19 -w "$@"\n', "the compiler differs"),
    ],
)
def test_a_result_of_other_files_or_another_compiler_does_not_count(file, text, why):
    results, job = prepare()
    result = execute(results.request(job))
    write(file, text)
    results, job = prepare()
    assert why in results.mismatch(job, result)
    results.accept(job, result)
    assert results.cached(job) is None


@pytest.mark.usefixtures("project")
def test_preprocessing_alone_says_what_a_unit_reads():
    write("late/h.h", "not C at all\n")
    results, job = prepare(Goal.FILES_READ)
    outcome = results.accept(job, execute(results.request(job)))
    assert (outcome.compiled, outcome.reads) == (
        True,
        {os.path.abspath(name) for name in ("a.c", "late/h.h")},
    )


def test_a_view_of_the_files_is_freed_without_the_garbage_collector():
    """The command line rarely collects, so the views of a long run would add up to gigabytes."""
    view = Probes(Roots([os.getcwd()])).view({})
    assert view.digest[os.path.abspath(write("a.h", ""))]
    assert view.headers.held([os.getcwd()], ["a.h"]) == [{"a.h"}]
    alive = weakref.ref(view)
    gc.disable()
    try:
        del view
        assert alive() is None
    finally:
        gc.enable()


def execute_sharing(probes):
    """The sites and the dependencies that a worker reports, when it has compiled with these probes before."""
    results, job = prepare()
    result = execute(results.request(job), probes=probes)
    outcome = results.accept(job, result)
    return [site.path for site in outcome.snapshot.sites], results.mismatch(job, result)


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize("header", ["early/h.h", "h.h"])
def test_a_worker_that_shares_its_view_sees_a_new_header(header):
    write("a.c", '#include "h.h"\n')
    next_tick()
    probes = Probes(Roots([os.getcwd()]))
    assert execute_sharing(probes) == ([], None)
    write(header, spare("h"))
    assert execute_sharing(probes) == ([header], None)


@pytest.mark.usefixtures("project")
def test_a_worker_that_shares_its_view_never_pairs_old_contents_with_new_sites():
    next_tick()
    probes = Probes(Roots([os.getcwd()]))
    assert execute_sharing(probes) == ([], None)
    with open("late/h.h", "a") as header:  # In place, so that the folder does not change.
        header.write(spare("h"))
    assert execute_sharing(probes) == (["late/h.h"], "late/h.h changed during the compile")
    assert execute_sharing(probes) == (["late/h.h"], None)


@pytest.mark.usefixtures("project")
def test_compiles_share_a_view_while_nothing_changes():
    next_tick()
    probes = Probes(Roots([os.getcwd()]))
    view = probes.shared_view({})
    assert view.exists(os.path.abspath("late/h.h"))
    assert probes.shared_view({}) is view
    write("late/new.h", "")
    assert probes.shared_view({}) is not view


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    "directive",
    [
        "#include /* why */ <h.h>",
        "#include /* why\n not */ <h.h>",
        "#include \\ \n <h.h>",
        "#inc\\\nlude <h.h>",
        "#define H <h.h>\n# /* why */ include H",
        "#define H <h.h>\n#include/**/H",
    ],
)
def test_a_comment_or_a_line_break_in_an_include_hides_no_shadowing_header(directive):
    write("a.c", f"{directive}\n")
    os.mkdir("early")
    results, job = prepare()
    result = execute(results.request(job))
    assert results.mismatch(job, result) is None
    write("early/h.h", "\n")
    results, job = prepare()
    assert "that it looks for differs" in results.mismatch(job, result)


@pytest.mark.usefixtures("project")
def test_a_shared_view_sees_the_target_of_a_link_appear():
    write("a.c", f"#if __has_include(<opt.h>)\n{spare('a')}#endif\n")
    os.mkdir("generated")
    os.symlink("../generated/opt.h", "late/opt.h")
    next_tick()
    probes = Probes(Roots([os.getcwd()]))
    assert execute_sharing(probes) == ([], None)
    write("generated/opt.h", "\n")
    assert execute_sharing(probes) == (["a.c"], None)


def test_the_includes_of_an_edited_file_are_not_taken_for_those_of_its_old_text():
    header, probes = os.path.abspath(write("a.h", '#include "b.h"\n')), Probes(Roots([os.getcwd()]))
    view = probes.view({})
    assert view.content_digest[header]
    write("a.h", "\n")
    probes.scanner.includes(view, header)
    write("a.h", '#include "b.h"\n')
    assert probes.scanner.includes(probes.view({}), header).names == {"b.h"}
