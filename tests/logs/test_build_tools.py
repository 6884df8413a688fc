"""Failures and dropped output anywhere in a log, and whole builds that must not be refused."""

import os

import pytest
from support import BUDGET, build_log, need, read, run, tool, warning, write

from warnbudget.logs.input import windows
from warnbudget.logs.scanner import scan
from warnbudget.model.problem import ProblemKind
from warnbudget.support.paths import Roots

# Plain make shows no end of its own.
JOBS = f"clang -c a.c\n{warning(path='a.c')}1 warning generated.\n" * 60
FAILED = [
    "*** Error code 1",
    "*** [a.o] Error code 1",
    "*** Signal 9",
    "*** Error code 1 (ignored)",
    "bmake[1]: stopped in /src",
    "make: Fatal error: Command failed for target `a.o'",
    "make: Target 'all' not remade because of errors.",
    "make: [Makefile:5: a.o] Error 1 (ignored)",
    "make[2]: [Makefile:5: tables.h] Error 127 (ignored)",
    "make[2]: [CMakeFiles/test.dir/build.make:76: CMakeFiles/test.dir/a.c.o] Killed (ignored)",
    "mingw32-make[1]: *** [all] Error 2",
    "scons: *** [a.o] Error 1",
    "scons: building terminated because of errors.",
    "*** [.pio/build/a.cpp.o] Error 1",
    "=== [FAILED] Took 7.42 seconds ===",
    "Build failed",
    "> Task :app:compileDebugCpp FAILED",
    "BUILD FAILED in 48s",
    "[INFO] BUILD FAILURE",
    "FAILED: Build did NOT complete successfully",
    "...failed updating 2 targets...",
    "Failed   <<< my_package [3.1s, exited with code 2]",
    "error: command '/usr/bin/gcc' failed with exit code 1",
    "configure: error: C compiler cannot create executables",
    "ld: fatal: symbol referencing errors",
    "mold: fatal: library not found: z",
    "/usr/bin/ld: cannot find -lz",
    "ld: symbol(s) not found for architecture arm64",
    "LINK : fatal error LNK1104: cannot open file 'z.lib'",
    "NMAKE : fatal error U1077: 'cl' : return code '0x2'",
    "ptxas fatal   : Unresolved extern function 'f'",
    "g++: fatal error: Killed signal terminated program cc1plus",
    "em++: error: linker command failed",
    "cc1plus: out of memory allocating 65536 bytes",
    "virtual memory exhausted: Cannot allocate memory",
    "./build.sh: line 3:  4242 Killed                  g++ -O2 -c b.cpp -o b.o",
    "./build.sh: 3: clang-99: not found",
]
DROPPED = [
    "stdout (/x/stdout-3) 2318804 exceeds maximum size of --experimental_ui_max_stdouterr_bytes=1048576 bytes; skipping",
    "#9 2.8 [output clipped, log limit 200KiB/s reached]",
    "Job's log exceeded limit of 4194304 bytes.",
    "The job exceeded the maximum log length, and has been terminated.",
    "The log length has exceeded the limit of 4 MB (this usually means that the test suite is raising the same exception over and over).",
    "This step has been truncated due to its large size. Download the full logs from the menu.",
    "[...truncated 5123 lines...]",
    "... 300 lines omitted ...",
    "[Output truncated]",
    "<truncated>",
    "Skipping 4,512 KB.. Full Log",
]
DIED = [
    "##[error]We stopped hearing from agent 7.",
    "##[error]The job running on agent 7 ran longer than the maximum time of 60 minutes.",
    "The self-hosted runner: r lost communication with the server.",
    "The runner has received a shutdown signal.",
    "Error: The operation was canceled.",
    "Error: Process completed with exit code 137.",
    "ERROR: Job failed: execution took longer than 1h0m0s seconds",
    "Build timed out (after 60 minutes). Marking the build as aborted.",
    "Finished: ABORTED",
    "Too long with no output (exceeded 10m0s): context deadline exceeded",
    "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-03-02T09:15:10 DUE TO TIME LIMIT ***",
    "Killed",
    "Killed: 9",
    "Segmentation fault (core dumped)",
]


def kinds(log):
    return {problem.kind for problem in read(log).problems}


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        (line, kind)
        for kind, lines in (
            (ProblemKind.FAILED, FAILED),
            (ProblemKind.LOST, DROPPED),
            (ProblemKind.CUT, DIED),
        )
        for line in lines
    ],
)
@pytest.mark.parametrize("prefix", ["", "2026-03-02T09:15:10.1Z "])
def test_evidence_counts_in_the_middle_of_a_long_log(line, kind, prefix, monkeypatch):
    monkeypatch.setattr(windows, "WINDOW_BYTES", 1000)
    monkeypatch.setattr(windows, "REACH_BYTES", 500)
    texts = [prefix + text for text in f"{JOBS}{line}\n{JOBS}".splitlines(True)]
    assert [problem.kind for problem in scan(texts, Roots(), None).problems] == [kind]


@pytest.mark.parametrize(
    "line",
    [
        "make: [Makefile:2: clean] Error 1 (ignored)",
        "rm: cannot remove 'a.o': No such file or directory\nmake: [Makefile:2: a.o] Error 1 (ignored)",
        "rm a.o\n*** Error code 1 (ignored)",
        "make[1]: *** Warning: File 'a.c' has modification time 3 s in the future",
        "*** Warning: Linking the shared library against the static library is not portable!",
        "[  FAILED  ] Ring.Wraps (0 ms)",
        "-- Performing Test HAVE_X - Failed",
        "-- Looking for clang-format - not found",
        "./configure: line 12: clang-format: command not found",
        "checking for gcc... not found",
        "100% tests passed, 0 tests failed out of 12",
        'gcc -DSAID="BUILD FAILED" -c c.c',
        "Building wheel for p (setup.py): finished with status 'done'",
        "test_output_truncated ... ok",
        "12 tests skipped",
        "BUILD SUCCESSFUL in 3s",
        "    0 Error(s)",
    ],
)
def test_lines_that_only_sound_like_trouble(line):
    assert kinds(f"{JOBS}{line}\n{JOBS}") == set()


@pytest.mark.parametrize(
    "command",
    [
        *(
            f"{name} -O2 -c a.c"
            for name in ("mpicc", "mpic++", "mpiCC", "mpiicpx", "em++", "emcc", "armclang", "h5cc")
        ),
        "zig cc -c a.c",
        "x86_64-w64-mingw32-g++-posix -c a.c",
        "./our-wrapper.sh -Wall -c a.c",
        "ccache /opt/bin/xt-build -O2 -c a.c -o a.o",
        "Compiling a.c",
        "Compiling .pio/build/a.c.o",
    ],
)
def test_a_compile_by_any_name(command):
    assert (len(read(f"{command}\n").units), kinds(f"{command}\n")) == (1, set())


@pytest.mark.parametrize(
    "line",
    [
        "/usr/bin/install -c -m 644 a.c /src",
        "wc -c a.c",
        "flex -o a.c a.l",
        "gzip -c a.c",
        "Compiling serde v1.0",
    ],
)
def test_what_is_no_compile(line):
    assert kinds(f"{line}\n") == {ProblemKind.NOTHING_COMPILED}


@pytest.mark.parametrize(
    "step",
    ["[BISON][p] Building parser", "COPY a b", "[doc] Making pages", "Generating p.c with a custom command"],
)
@pytest.mark.parametrize("at", [1, 3, 6])
def test_a_step_of_any_name_anywhere(step, at):
    assert (
        kinds("".join(f"[{n}/6] {step if n == at else f'Building C object u{n}.o'}\n" for n in range(1, 7)))
        == set()
    )


def test_wafs_numbers_are_padded_and_it_leaves_its_directory():
    steps = "".join(f"[{n:2}/12] Compiling src/u{n}.c\n" for n in range(1, 12)) + "[12/12] Linking build/p\n"
    log = f"Waf: Entering directory `/src/build'\n{steps}"
    assert (kinds(log), kinds(log + "Waf: Leaving directory `/src/build'\n")) == ({ProblemKind.CUT}, set())


def test_scons_never_leaves_its_directory():
    log = f"scons: Entering directory `/src/lib'\ngcc -o a.o -c a.c\n{warning(path='a.c')}scons: done building targets.\n"
    assert (read(log).sites[0].path, kinds(log)) == ("lib/a.c", set())


@pytest.mark.parametrize("tools", ["Debian's", "current"])
@pytest.mark.parametrize("globs", ["", "CONFIGURE_DEPENDS"])
def test_ninja_with_steps_that_regenerate_the_build(tools, globs):
    folder = os.environ.get("CURRENT_BUILD_TOOLS", "CURRENT_BUILD_TOOLS") if tools == "current" else ""
    cmake, ninja = (need(os.path.join(folder, name)) for name in ("cmake", "ninja"))
    project = (
        f"cmake_minimum_required(VERSION 3.19)\nproject(p C)\nfile(GLOB all {globs} *.c)\nadd_library(p ${{all}})\n"
        "install(TARGETS p DESTINATION ${CMAKE_BINARY_DIR}/installed)\n"
    )
    for name in "abcde":
        write(f"{name}.c", f"int {name};\n")
    write("CMakeLists.txt", project)
    tool(cmake, "-B", "build", "-G", "Ninja", f"-DCMAKE_MAKE_PROGRAM={ninja}")
    for regenerates, *options in [
        [False],
        [False, "-v"],
        [False, "install"],
        [True],
        [True, "-v", "install"],
    ]:
        tool(ninja, "-C", "build", "-t", "clean")
        if regenerates:
            write("CMakeLists.txt", project)
        log = tool(ninja, "-C", "build", *options)
        assert kinds(log) == kinds(log * 2) == set(), log
        for step in (5, 6):
            assert kinds(log[: log.index(f"[{step}/")]) == {ProblemKind.CUT}, log


@pytest.mark.parametrize("options", [[], ["-k"], ["-i"]])
def test_a_real_bsd_make(options):
    write("a.c", "int a;\n")
    write("Makefile", "all: a.o b.o\nb.o:\n\tfalse\n")
    assert kinds(tool("bmake", "a.o")) == set()
    assert kinds(build_log() + tool("bmake", *options, succeeds=None)) == {ProblemKind.FAILED}


@pytest.mark.parametrize("head", ["gcc -c a.c", "[1/1] Building C object a.o"])
@pytest.mark.parametrize("option", ["-O0", "-fdiagnostics-parseable-fixits", "-fdiagnostics-format=json"])
@pytest.mark.parametrize(
    "source",
    ["int f(int c) { return isdigit(c); }", '#include <stdio.h>\nvoid f(long n) { printf("%d", n); }'],
)
def test_a_whole_log_may_end_in_gccs_fixits(head, option, source):
    write("a.c", f"{source}\n")
    snapshot = read(f"{head}\n{tool('gcc', '-Wall', option, '-c', 'a.c')}")
    assert (len(snapshot.sites), snapshot.problems) == (1, ())


@pytest.mark.parametrize("system", ["cmake", "automake"])
def test_a_dry_run_is_no_build(system):
    write("a.c", "int main(void) { return 0; }\n")
    if system == "cmake":
        write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.19)\nproject(p C)\nadd_executable(p a.c)\n")
        tool("cmake", ".", "-G", "Unix Makefiles")
    else:
        steps = "AC_INIT([p],[1]) AM_INIT_AUTOMAKE([foreign]) AM_SILENT_RULES([yes]) AC_PROG_CC"
        write("configure.ac", "\n".join([*steps.split(), "AC_CONFIG_FILES([Makefile])", "AC_OUTPUT\n"]))
        write("Makefile.am", "bin_PROGRAMS = p\np_SOURCES = a.c\n")
        tool("autoreconf", "-i")
        tool("sh", "configure")
    assert "dry run" in run("init", write("dry.log", tool("make", "-n")), code=4).said
    # --trace prints the same recipes, and runs them.
    run("init", write("traced.log", tool("make", "--trace")))
    assert "units: 1 " in BUDGET.read_text()
