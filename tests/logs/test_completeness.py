import re

import pytest
from support import BARE_HIP, LOG_22, LOG_23, build_log, cmake_build, need, read, tool, warning, write

import warnbudget

PROJECT = """cmake_minimum_required(VERSION 3.19)
project(p CXX)
add_library(p a.cpp b.cpp c.cpp)
target_compile_options(p PRIVATE -Wall)
install(TARGETS p DESTINATION ${CMAKE_BINARY_DIR}/installed)
"""


def why(log):
    return " ".join(read(log).incomplete_because)


@pytest.fixture
def project():
    write("CMakeLists.txt", PROJECT)
    for name in "abc":
        write(f"{name}.cpp", f"void {name}() {{ int spare; }}\n")


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        ("", "empty"),
        ("Dear reader,\nthis is a letter.\n", "not a build log"),
        ("ninja: no work to do.\n", "no work to do"),
        ("[100%] Built target t\n", "no work to do"),
        ("[1/1] Linking CXX executable app\n", "nothing was compiled"),
        ("[1/3] Building CXX object a.o\n[2/3] Building CXX object b.o\n", "step 2 of 3"),
        ("[2/3] Building CXX object b.o\n[3/3] Building CXX object c.o\n", "starts at [2/3]"),
        ("[ 50%] Building CXX object a.o\n[ 50%] Built target a\n", "50%"),
        ("make: Entering directory '/x'\ncc -c a.c\n", "before make leaves"),
        ("clang -c a.c\n" + warning(), "middle of a compiler's output"),
        ("cc -c a.c\na.c:1:2: warning: unused vari", "middle of a compiler's output"),
        (build_log() + "make: *** [Makefile:2: all] Killed\n", "Killed"),
        (build_log() + "collect2: error: ld returned 1 exit status\n", "ld returned"),
        ("cc -c a.c\n##[error]The operation was canceled.\n", "canceled"),
        ("cc -c a.c\nKilled\n", "Killed"),
        ("clang -std=c98 -c b.c\nerror: invalid value 'c98' in '-std=c98'\n", "c98"),
        ("gcc -c b.c\nb.c:1:1: internal compiler error: Segmentation fault\n", "Segmentation"),
        ("clang -c b.c\nb.c:1:13: warn", "middle of a compiler's output"),
        (f"clang -c a.c\n{warning()}clang -c b.c\n{warning(line=2)}1 warning generated.\n", "lines are lost"),
        (
            "M2:4: warning: overriding recipe for target 'all'\nmake: Nothing to be done for 'all'.\n",
            "nothing was compiled",
        ),
        (build_log() + warning() + "3 warnings generated.\n", "make -O"),
        ("b.cpp:156" + warning(path="a.cpp") + "1 warning generated.\n", "torn"),
    ],
)
def test_a_log_that_proves_nothing_says_why(log, reason):
    assert reason in why(log)


@pytest.mark.parametrize(
    "log",
    [
        build_log(units=3),
        "gcc -O2 -c a.c -o a.o\ngcc -o app a.o\n",
        "  CC       util.o\n  CCLD     app\n",
        "[0/2] Re-checking globbed directories...\n" + build_log(units=2),
        "[1/9] Building CXX object a.o\n[2/3] Building CXX object b.o\n[3/3] Some step of our own\n",
        "#5 [2/4] RUN ninja\n#5 0.1 [1/1] Building CXX object a.o\n#6 [3/4] COPY a b\n",
        build_log() + "make: [Makefile:2: clean] Error 1 (ignored)\nerror: pathspec 'x' did not match\n",
        build_log(warning()) * 2,
        build_log(warning(path="external/rules~~ext~foo/a;b.cpp")),
        "[2/3] Building C object a.o\n[3/3] Building C object b.o\n[3/3] Building C object c.o\n",
        "[1/2] Building C object a.o\n[2/2] Linking C executable a\n##[error]Process completed with exit code 8.\n",
        "[ 50%] Building C object a.o\n[100%] Built target a\n[ 45%] Downloading data\n",
        build_log(warning()) + warning().splitlines()[0] + "\n",
    ],
)
def test_a_whole_build_is_complete(log):
    assert why(log) == ""


@pytest.mark.parametrize("path", [LOG_22, LOG_23])
def test_a_real_log_cut_anywhere_is_incomplete_or_has_lost_no_site(path):
    log = path.read_text()
    whole = len(read(log).sites)
    for length in range(0, len(log), len(log) // 97):
        snapshot = read(log[:length])
        assert not snapshot.complete or len(snapshot.sites) == whole, log[length - 200 : length]


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
@pytest.mark.parametrize(
    "options", [[], ["--verbose"], ["--target", "install"], ["--verbose", "--target", "install"]]
)
def test_real_builds(generator, options):
    tool("cmake", "-B", "build", "-G", generator, f"-DCMAKE_CXX_COMPILER={need('clang++-19')}")
    log = tool("cmake", "--build", "build", *options)
    assert (why(log), len(read(log).units), len(read(log).sites)) == ("", 3, 3)
    assert why(log[: log.rindex("1 warning generated")])
    assert "nothing was compiled" in why(tool("cmake", "--build", "build", *options))


@pytest.mark.usefixtures("project")
def test_a_real_failed_build():
    log = cmake_build("build", "clang++-22", "-DCMAKE_CXX_FLAGS=-Werror", succeeds=False)
    assert "-Werror" in " ".join(warnbudget.read_logs(log).incomplete_because)


def steps(*numbers, total=9):
    return "".join(f"[{number}/{total}] Building C object u{number}.o\n" for number in numbers)


def test_jobs_that_are_lost_from_the_middle():
    assert "from step 3 to step 7 of 9" in why(steps(1, 2, 3, 7, 8, 9))
    assert "from step 2 to step 4 of 5" in why(re.sub(r"(?s)\[3/5\].*(?=\[4/5\])", "", LOG_23.read_text()))
    assert "from step 8 to step 10" in why("#5 [2/4] RUN ninja\n" + steps(*range(1, 9), 10, total=10))


@pytest.mark.parametrize(
    "log",
    [
        steps(1, 2, 3) + "[4/9] COPY a b\n[5/9] [BISON][p] Building parser\n" + steps(6, 7, 8, 9),
        steps(1, 2, 3) + "[4/9] Checking clang version 22\n" + steps(5, 6, 7, 8, 9),
        "[1/5] Configuring\n[3/5] Building it\n" + steps(1, 2, total=2) + "[5/5] Done\n",
    ],
)
def test_steps_that_only_seem_to_be_lost(log):
    assert why(log * 2) == ""


@pytest.mark.parametrize(
    ("status", "pool"), [("[%f/%t] ", ""), ("[%f/%t] ", "pool = console"), ("[%s/%t] ", "")]
)
def test_real_ninja_skips_numbers_in_a_whole_build(status, pool):
    compiles = "".join(f"build u{n}.o: cc | first\n" for n in range(8))
    write(
        "build.ninja",
        "rule cc\n  command = touch $out\n  description = Building C object $out\n"
        "rule step\n  command = sleep $seconds; touch $out\n  description = Step $out\n"
        f"build first: step\n  seconds = 0\nbuild slow: step first\n  seconds = 0.3\n  {pool}\n{compiles}"
        f"build last: step slow {' '.join(f'u{n}.o' for n in range(8))}\n  seconds = 0\n",
    )
    log = tool("ninja", "-j4", env={"NINJA_STATUS": status})
    numbers = [int(number) for number in re.findall(r"\[(\d+)/", log)]
    assert (numbers == list(range(1, 12))) == (not pool and "%f" in status)
    assert why(log) == ""


def test_a_werror_abort_names_the_passes_that_never_ran_and_the_limit():
    write("k.hip", "".join(f"int f{n}(int spare) {{ return 0; }}\n" for n in range(30)))
    arguments = [*BARE_HIP, "-Wextra", "-Werror", "-c", "k.hip"]
    reason = why(f"clang++ {' '.join(arguments)}\n" + tool("clang++-22", *arguments, succeeds=False))
    assert "gfx90a and host never ran" in reason
    assert "error limit" in reason


def test_real_parallel_make_is_read_exactly_or_refused():
    for name in "ab":
        write(f"{name}.c", "".join(f"void {name}{n}(void) {{ int spare; }}\n" for n in range(300)))
    write("Makefile", f"all: a.x b.x\n%.x: %.c\n\t{need('clang-19')} -Wall -fsyntax-only $<\n")
    exact = read(tool("make", "-j2", "-O"))
    assert (exact.complete, len(exact.sites)) == (True, 600)
    for _ in range(5):
        torn = read(tool("make", "-j2"))
        assert not torn.complete or [site.key for site in torn.sites] == [site.key for site in exact.sites]


def test_a_log_without_flags_says_why():
    write("a.c", "void f(void) { int spare; }\n")
    assert "-fno-diagnostics-show-option" in why(
        tool("clang-19", "-Wall", "-fno-diagnostics-show-option", "-c", "a.c")
    )


def test_gcc_beside_hip_leaves_the_targets_known():
    log = (
        f"[1/2] Building C object g.o\n{warning(path='g.c')}[2/2] Building HIP object k.o\n"
        f"{warning(path='k.hip')}1 warning generated when compiling for gfx90a.\n"
    )
    assert [(site.path, site.targets) for site in read(log).sites] == [("g.c", ()), ("k.hip", ("gfx90a",))]


def test_a_torn_header_is_no_site():
    snapshot = read(":9: warning: left behind [-Wshadow]\nb.c:1a.c:2:3: warning: glued [-Wshadow]\n")
    assert (snapshot.sites, snapshot.complete) == ((), False)
