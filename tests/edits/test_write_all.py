import multiprocessing
import os
import resource
import stat
import sys
from pathlib import Path

import pytest
from support import tool, write

from warnbudget import WarnbudgetError
from warnbudget.support import files
from warnbudget.support.outputs import may_replace, protect


def in_shell(statement, redirection, succeeds=True):
    program = f"import os; from pathlib import Path; from warnbudget.support.files import *; from warnbudget.support.outputs import protect; {statement}"
    return tool("bash", "-c", f'"$0" -c "$1" {redirection}', sys.executable, program, succeeds=succeeds)


@pytest.mark.parametrize(
    ("name", "number"),
    [
        ("/dev/stderr", 2),
        ("/dev/stdout", 1),
        ("/dev/fd/5", 5),
        ("/proc/self/fd/5", 5),
        ("link", 2),
        ("job.log", 2),
    ],
)
@pytest.mark.parametrize("redirection", [">>", ">"])
def test_a_redirected_descriptor_is_appended_to(name, number, redirection):
    write("job.log", "0")
    os.symlink("/dev/stderr", "link")
    in_shell(
        f"os.write({number}, b'1'); write_whole(Path('{name}'), b'2'); os.write({number}, b'3')",
        f"{number}{redirection} job.log",
    )
    assert Path("job.log").read_text() == ("0123" if redirection == ">>" else "123")


def test_a_named_pipe_stays_a_pipe():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    files.write_whole(Path("pipe"), b"report")
    assert (os.read(reader, 99), stat.S_ISFIFO(os.stat("pipe").st_mode)) == (b"report", True)
    with pytest.raises(WarnbudgetError, match="plain file"):
        files.write_all([files.FileUpdate(Path("pipe"), b"new", b"old")])
    os.close(reader)


@pytest.mark.parametrize("output", ["build.log", "hard.log", "/dev/stdin"])
def test_the_file_on_standard_input_is_no_output(output):
    os.link(write("build.log", "log"), "hard.log")
    assert "standard input" in in_shell(f"protect(['-'], ['{output}'])", "< build.log", succeeds=False)


@pytest.mark.parametrize(
    ("outputs", "words"),
    [
        (["hard.log"], "also read"),
        (["soft.log"], "also read"),
        (["new", "./new"], "also written"),
        (["."], "directory"),
    ],
)
def test_an_output_replaces_no_input_and_no_other_output(outputs, words):
    os.link(write("build.log", "log"), "hard.log")
    os.symlink("build.log", "soft.log")
    protect(
        ["build.log", None, "-"], ["new", None, "-", os.devnull, os.devnull, "/dev/stderr", "/dev/stderr"]
    )
    with pytest.raises(WarnbudgetError, match=words):
        protect(["build.log"], outputs)


def append_or_refuse(start, name):
    written = 0
    path = Path(name)
    start.wait()
    for _ in range(40):
        old = path.read_bytes() if path.exists() else None
        try:
            files.write_all([files.FileUpdate(path, (old or b"") + b"x", old)])
            written += 1
        except WarnbudgetError:
            pass
    sys.exit(written)


def test_of_racing_writers_none_is_lost(monkeypatch):
    replace = os.replace
    # Without a lock, this pause lets all writers compare before any replaces.
    monkeypatch.setattr(os, "replace", lambda *paths: (files.time.sleep(0.002), replace(*paths)))
    context = multiprocessing.get_context("fork")
    start = context.Barrier(4)
    writers = [context.Process(target=append_or_refuse, args=(start, "b.yaml")) for _ in range(4)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert len(Path("b.yaml").read_bytes()) == sum(writer.exitcode for writer in writers) >= 40
    assert os.listdir() == ["b.yaml"]


def test_creating_refuses_a_file_that_appeared():
    write("b.yaml", "")
    with pytest.raises(WarnbudgetError, match="changed while"):
        files.write_all([files.FileUpdate(Path("b.yaml"), b"new", None)])


def two_updates():
    write("a.h", "old a"), write("b.h", "old b")
    return [
        files.FileUpdate(Path(f"{name}.h"), b"new " * size, f"old {name}".encode()) for name, size in SIZES
    ]


SIZES = [("a", 1), ("b", 100_000)]


def on_disk():
    return {name: Path(name).read_text() for name in os.listdir()}


def test_a_full_disk_leaves_every_file_as_it_was():
    updates, limits = two_updates(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(WarnbudgetError, match=r"cannot write b\.h: .* Every file is unchanged"):
            files.write_all(updates)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert on_disk() == {"a.h": "old a", "b.h": "old b"}


@pytest.mark.parametrize("failure", [PermissionError(13, "denied"), KeyboardInterrupt()])
def test_a_failure_half_way_puts_the_first_files_back(monkeypatch, failure):
    def replace(source, target, real=os.replace):
        if target.name == "b.h":
            raise failure
        real(source, target)

    updates = [files.FileUpdate(Path("created.h"), b"new", None), *two_updates()]
    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises((WarnbudgetError, KeyboardInterrupt)):
        files.write_all(updates)
    assert on_disk() == {"a.h": "old a", "b.h": "old b"}


def test_nothing_is_written_if_an_input_of_the_proof_changed():
    with pytest.raises(WarnbudgetError, match=r"config\.h changed while"):
        files.write_all(two_updates(), lambda: ["config.h"])
    assert on_disk() == {"a.h": "old a", "b.h": "old b"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cmake/warnings.cmake", "add_compile_options(-Wall)\n"),
        ("rules.mk", "CFLAGS += -Wall\n"),
        ("flags.rsp", "-Wall\n-Wno-unused\n"),
        ("BUILD", "cc_library()\n"),
        ("setup.py", "import setuptools\n"),
        ("other-budget.yaml", "version: 1\n"),
        (".clang-format", "BasedOnStyle: LLVM\n"),
        ("CMakePresets.json", '{\n  "version": 3,\n  "configurePresets": []\n}\n'),
        ("README.md", "# Mine\n"),
        ("build-all", "#!/bin/sh\n"),
    ],
)
def test_an_output_does_not_replace_a_hand_written_file(name, content):
    write(name, content)
    with pytest.raises(WarnbudgetError, match="did not write"):
        protect([], [name])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("warnings.cmake", f"# {files.GENERATED_MARK} from the budget.\n"),
        ("quiet.rsp", "-Wno-unknown-warning-option\n" + "-Wno-shadow\n-Wshadow-field\n" * 50),
        ("lane.snapshot", '{\n  "version": 1,\n  "sites": []\n}\n'),
        ("empty.mk", "\n"),
        ("report", "PASS\n"),
        ("warnings.sarif", "anything"),
    ],
)
def test_an_output_replaces_our_own_file_or_a_report(name, content):
    assert may_replace(write(name, content))
