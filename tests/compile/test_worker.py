"""The worker takes and returns plain data, so it can run in another process."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from compile.building import next_tick, script, spare
from support import need, write, write_database

from warnbudget.compile.cache.checkout import Checkout
from warnbudget.compile.cache.store import Cache
from warnbudget.compile.command import database
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.job import READS_ONLY
from warnbudget.compile.run.worker import execute
from warnbudget.compile.runner import JobRunner, RunContext
from warnbudget.support.paths import Roots


def prepare(code=False, **overrides):
    next_tick()
    context = RunContext(Checkout(Roots([os.getcwd()])), Cache(None))
    runner = JobRunner(context, CompileOverrides(**overrides), code)
    return runner, runner.job(database.load(Path.cwd()).entries[0])


@pytest.fixture
def project():
    write("a.c", "#include <h.h>\n")
    write("late/h.h", "\n")
    compiler = script("cc", f'exec {need("clang-19")} "$@"')
    write_database(f"{compiler} -Wall -Iearly -Ilate -c a.c")


@pytest.mark.usefixtures("project")
def test_another_process_compiles_edited_contents_and_the_caller_caches_them():
    runner, job = prepare(True, contents={os.path.abspath("late/h.h"): spare("h").encode()})
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        result = pool.submit(execute, runner.request(job)).result()
    assert (runner.mismatch(job, result), runner.cached(job)) == (None, None)
    outcome = runner.accept(job, result)
    assert [site.path for site in outcome.snapshot.sites] == ["late/h.h"]
    assert outcome.code
    assert (runner.cached(job).snapshot, runner.cached(job).code) == (outcome.snapshot, outcome.code)


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("file", "text", "why"),
    [
        ("late/h.h", "int other;\n", "late/h.h differs there"),
        ("early/h.h", "\n", "that it looks for differs there"),
        ("cc", '#!/bin/sh\nexec clang-19 -w "$@"\n', "the compiler differs there"),
    ],
)
def test_a_result_of_other_files_or_another_compiler_does_not_count(file, text, why):
    runner, job = prepare()
    result = execute(runner.request(job))
    write(file, text)
    runner, job = prepare()
    assert why in runner.mismatch(job, result)
    runner.accept(job, result)
    assert runner.cached(job) is None


@pytest.mark.usefixtures("project")
def test_preprocessing_alone_says_what_a_unit_reads():
    write("late/h.h", "not C at all\n")
    runner, job = prepare(READS_ONLY)
    outcome = runner.accept(job, execute(runner.request(job)))
    assert (outcome.compiled, outcome.reads) == (
        True,
        {os.path.abspath(name) for name in ("a.c", "late/h.h")},
    )
