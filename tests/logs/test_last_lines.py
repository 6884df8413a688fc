"""The end of a log from a build tool that is not known by name. The lines are model-written."""

import pytest
from support import build_log, read, warning

from warnbudget.model.problem import ProblemKind

BUILD = f"cc -Wall -c a.c -o a.o\n{warning(path='a.c')}1 warning generated.\nar cq liba.a a.o\n"
CLEANUP = "Post job cleanup.\nUploading artifacts\nCleaning up orphan processes\n"


@pytest.mark.parametrize(
    "line",
    [
        "*** Error 1 in mailqd (Makefile:18 'codes.c')",
        "jom: C:\\p\\Makefile [all] Error 2",
        " *** tup: 1 job failed.",
        "redo  all: exit code 2",
        "mk: sh gen.sh : exit status=exit(1)",
        "error: builder for '/nix/store/x.drv' failed with exit code 2;",
        "==> ERROR: A failure occurred in build().",
        "dpkg-buildpackage: error: debian/rules build subprocess returned exit status 2",
        "subprocess.CalledProcessError: Command '['gen']' returned non-zero exit status 1.",
        "FileNotFoundError: [Errno 2] No such file or directory: 'codes.def'",
        "npm ERR! code 1",
        "Build finished: 1 error, 0 warnings",
        "builder: cannot make codes.c. Stop.",
        "Aborting.",
        "./build.sh: line 9: bison: command not found",
        "/bin/sh: 1: ./gen: Permission denied",
        "./build.sh: 9: bison: not found",
        "./build.sh: line 4:  211 Killed                  ./gen",
        "make: don't know how to make codes.def (prerequisite of: codes.c)",
        "Stop in /usr/src/mailqd",
        "error: command failed: cc -c b.c -o b.o",
        "mk: cc -c b.c -o b.o : exit status=exit(1)",
        "...failed gcc.compile.c bin/b.o...",
        "BUILD UNSUCCESSFUL",
        'process "/bin/sh -c ./build" did not complete successfully',
        "Build cancelled by user",
        "Job timed out after 60 min",
    ],
)
@pytest.mark.parametrize("prefix", ["", "2026-03-01T10:00:00.0000000Z "])
def test_a_failure_in_any_tools_words(line, prefix):
    log = "".join(prefix + text for text in f"{BUILD}{line}\n{CLEANUP}".splitlines(True))
    assert [problem.kind for problem in read(log).problems] == [ProblemKind.FAILED]


@pytest.mark.parametrize(
    "lines",
    [
        "Build finished: 0 errors, 1 warning",
        "    0 Error(s)",
        "100% tests passed, 0 tests failed out of 12",
        "# FAIL:  0\n# ERROR: 0",
        "3/9 Test #3: fatal error handling .........   Passed    0.01 sec",
        "-- Performing Test HAVE_X - Failed",
        "install -m 644 error.h fail/abort.h /usr/include",
        "cc -o error a.o",
        "CFLAGS: -Wall -Werror -Wno-error=vla",
        "WARNING: failed to upload the cache",
        "Uncacheable calls:      2 /  40 ( 5.00%)\n  Compilation failed:   2 /   2 (100.0%)",
        "Cache errors                          1",
        "Process finished with exit code 0",
        "Container stopped",
        "-- Looking for zlib.h - not found",
        "for d in a b; do (cd $d && make) || exit 1; done",
        "cc -c b.c -o b.o || exit 1",
        "cc -DLEVEL='fatal error' -c b.c -o b.o",
        "test -f app || { \\\n  echo 'error: no app'; \\\n  exit 1; \\\n}",
        "rmdir: failed to remove 'x'\nmake: [clean] Error 1 (ignored)",
        "a.c:9:1: warning: error is unused [-Wunused]\n    9 | error = fail(error);\n      | ^\n      | error",
        "a.c:9:1: warning: m [-Wx]\n  eror(1);\n  ^~~~\n  error",
    ],
)
def test_lines_that_only_mention_failure(lines):
    log = BUILD.replace("1 warning generated.\n", "")
    assert read(f"{log}{lines}\n{CLEANUP}").problems == ()


@pytest.mark.parametrize("end", ["[100%] Built target dep", "[1/1] Linking C static library libdep.a"])
def test_the_end_of_a_dependencys_build_is_not_the_end_of_the_build(end):
    assert read(f"{end}\n{BUILD}").complete
    assert not read(f"{end}\n{BUILD}redo all: exit code 2\n").complete


def test_a_failure_before_the_last_compile_or_after_the_builds_own_end_is_not_the_builds():
    assert read(f"probe failed, using a fallback\n{BUILD}").complete
    whole = build_log(warning()).replace("[1/1]", "[1/2]") + "[2/2] Linking CXX executable app\n"
    assert read(f"{whole}upload failed\n").complete
