"""A pytest plugin: ask an installed compiler each question once in a test run, not once in each test.

Every test has an empty cache, so the questions (`-###`, `-dM`, `ldd`) would outnumber the compiles. An answer
is shared only when nothing that a test made can have a say in it.
"""

import os
import subprocess

import pytest

from warnbudget.compile.command import driver
from warnbudget.compile.run import process

_DIFFER_FOR_EACH_TEST = ("XDG_CACHE_HOME", "WARNBUDGET_CACHE", "CCACHE_DIR", "PYTEST_CURRENT_TEST", "PWD")


@pytest.fixture(scope="session", autouse=True)
def shared_probes(tmp_path_factory):
    tests_folder, answers = str(tmp_path_factory.getbasetemp()), {}
    query, ask = process.query, driver.DriverQuestion.ask

    def once(words, directory, env, answer):
        variables = process.environment(env)
        facts = (
            words,
            directory,
            sorted(item for item in variables.items() if item[0] not in _DIFFER_FOR_EACH_TEST),
        )
        if tests_folder in repr(facts) or not os.path.isabs(words[0]):
            return answer()
        if repr(facts) not in answers:
            answers[repr(facts)] = answer()
        return answers[repr(facts)]

    def shared_query(arguments, directory=None, env=()) -> subprocess.CompletedProcess:
        if directory:  # It is a `DriverQuestion`, whose temporary file has a new name each time.
            return query(arguments, directory, env)
        return once(tuple(arguments), None, env, lambda: query(arguments, None, env))

    def shared_ask(question, *extra):
        words = (question.executable, *question.words, *extra, question.suffix)
        return once(words, question.directory, question.env, lambda: ask(question, *extra))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(process, "query", shared_query)
        patch.setattr(driver, "query", shared_query)
        patch.setattr(driver.DriverQuestion, "ask", shared_ask)
        yield
