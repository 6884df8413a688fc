"""Nothing that happens to a log on its way to us changes what we read."""

import itertools
import re
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LOG_23, read, write

import warnbudget
from warnbudget.logs.build.directories import Directories
from warnbudget.logs.input import windows
from warnbudget.logs.scanner import scan
from warnbudget.logs.syntax.usual import UsualWarning
from warnbudget.model.snapshot import merge
from warnbudget.report.data import as_json
from warnbudget.support.paths import Roots

PATHS = [
    "/src/a.hpp",
    "/src/my dir/b c.hpp",
    "lib/c.hpp",
    "c.hpp",
    "my lib/c.hpp",
    "01 intro/d.hpp",
    "../e.h",
]
PREFIXES = [
    "2026-03-02T09:15:10.{n:07}Z ",
    "[12:00:{s:02}] ",
    "12:00:{s:02} ",
    "12:00:{s:02}: ",
    "Mar  2 09:15:{s:02} builder7 ninja[{n}]: ",
    "#9 {n}.{s} ",
    "      ",
    "\t",
    "[Build on CentOS 7] ",
    "web-1  | ",
    "build (ubuntu, clang)\tRun ninja\t",
    "INFO ",
    "node  3 | ",
    "WARNING:root:",
    "my job ",
    "[{n}]",
    "{s}>",
    "stderr> ",
    "(worker {s}) ",
    "[ {n}.{s}s] ",
    "\x1b[36mjob\x1b[0m | ",
    "warning: crate@0.1.0: ",
    "clang-22 ",
    "/opt/ci/run.sh: ",
    "[2/4] ",
    "1767225{n:03} ",
]


@st.composite
def jobs(draw):
    """The output of a few HIP compiles, a string each."""
    diagnostic = st.tuples(st.sampled_from(PATHS), st.integers(1, 3), st.sampled_from("xy"), st.booleans())
    passes = st.lists(st.lists(diagnostic, max_size=4), min_size=3, max_size=3)
    compiles = draw(st.lists(passes, min_size=1, max_size=4))
    has_gutter = draw(st.booleans())
    texts = []
    for number, compile_ in enumerate(compiles, 1):
        lines = [f"[{number}/{len(compiles)}] Building HIP object u{number}.o"]
        for target, diagnostics in zip(["gfx90a", "gfx1100", "host"], compile_, strict=True):
            for path, line, name, wraps in diagnostics:
                lines += [f"In file included from /src/u{number}.hip:1:"]
                lines += [
                    f"{path}:{line}:9: warning: unused '{name}'" + "\n     " * wraps + " [-Wunused-variable]"
                ]
                source = f'puts("z.c:{line}:1: warning: fake [-Wfake]");'
                lines += [f"{line:5} | {source}", "      | ^~~~"] if has_gutter else [f"  {source}", "  ^~~~"]
                lines += [f"/src/u{number}.hip:7:1: note: from here"]
            if diagnostics:
                lines.append(f"{len(diagnostics)} warnings generated when compiling for {target}.")
        texts.append("\n".join(lines) + "\n")
    return texts


def prefixed(log, shapes):
    return "".join(
        "".join(shape.format(n=n, s=n % 60) for shape in shapes) + line
        for n, line in enumerate(log.splitlines(True))
    )


def essence(snapshot):
    return snapshot.sites, snapshot.problems, snapshot.units


@given(jobs())
def test_the_bare_log_is_complete_and_holds_no_quoted_site(texts):
    snapshot = read("".join(texts))
    assert snapshot.complete
    assert sum(site.occurrences for site in snapshot.sites) == "".join(texts).count("-Wunused-variable")


@given(jobs(), st.lists(st.sampled_from(PREFIXES), min_size=1, max_size=3))
def test_stacked_prefixes_change_nothing(texts, shapes):
    log = "make: Entering directory '/src/b d'\n" + "".join(texts) + "make: Leaving directory '/src/b d'\n"
    assert essence(read(prefixed(log, shapes))) == essence(read(log))


@pytest.mark.parametrize("shape", PREFIXES)
def test_each_prefix_on_a_real_log(shape):
    log = LOG_23.read_text().replace("examples/tiles", "my examples/tiles")
    assert essence(read(prefixed(log, [shape]))) == essence(read(log))
    assert not read(prefixed(log[: len(log) // 2], [shape])).complete


@pytest.mark.parametrize("shape", ["INFO ", "my job ", "12:00:{s:02} ", "INFO:root:", "3>"])
def test_a_prefix_on_a_log_that_quotes_no_source(shape):
    log = "cc -c a.c\nmy dir/a.c:1:2: warning: m [-Wshadow]\ncc -c b.c\n"
    assert essence(read(prefixed(log, [shape]))) == essence(read(log))


@pytest.mark.parametrize("shape", PREFIXES)
def test_each_prefix_on_a_long_run_of_gccs_warnings_at_one_place(shape):
    run = [f"a.c:1:2: warning: ‘V{n}’ not handled in switch [-Wswitch]\n" for n in range(40)]
    log = f"gcc -c a.c\n{run[0]}    1 | switch (v) {{\n      | ^~~~~~\n{''.join(run[1:])}gcc -c b.c\n"
    assert essence(read(prefixed(log, [shape]))) == essence(read(log))


@given(jobs(), st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]), st.booleans())
def test_colour_and_line_endings_change_nothing(texts, ending, gcc_style):
    log = "".join(texts)
    off = "\x1b[m\x1b[K" if gcc_style else "\x1b[0m"
    coloured = re.sub(r"(?m)^(\S.*?:9: )(warning: )(.*)", f"\x1b[1m\\1{off}\x1b[0;1;35m\\2{off}\\3{off}", log)
    path = write("build.log", coloured.replace("\n", ending))
    assert essence(warnbudget.read_logs(path, roots=["/src"])) == essence(read(log))


@given(jobs(), st.integers(1, 400), st.sampled_from(["", *PREFIXES[:2]]))
def test_block_boundaries_change_nothing(texts, size, shape):
    log = prefixed("".join(texts), [shape])
    with mock.patch.multiple(windows, WINDOW_BYTES=size, REACH_BYTES=900):
        in_blocks = scan((log[at : at + size] for at in range(0, len(log), size)), Roots(["/src"]), None)
    assert in_blocks == read(log)


@given(jobs())
def test_context_is_read_in_the_directory_that_it_was_printed_in(texts):
    log = "".join(
        f"make: Entering directory '/src/d{number}'\n{text.replace('/src/u', 'u')}make: Leaving directory '/src/d{number}'\n"
        for number, text in zip([3, 2, 4, 1], texts, strict=False)
    )
    assert all(site.notes[0].path == site.unit for site in read(log).sites)


@given(jobs(), st.lists(st.sampled_from(PREFIXES), max_size=2), st.booleans(), st.booleans())
def test_the_pattern_for_the_usual_warning_agrees_with_the_grammar(texts, shapes, quotes_source, is_gccs):
    log = "".join(texts) if quotes_source else re.sub(r"(?m)^.*(puts|\^).*\n", "", "".join(texts))
    log = prefixed(re.sub("'(.)'", r"‘\1’", log) if is_gccs else log, shapes)
    with mock.patch.object(UsualWarning, "read", return_value=None):
        by_the_grammar = read(log)
    assert read(log) == by_the_grammar


PATH_PIECES = ["/", "/", "\\", ".", "..", "src", "a.c", "c:", "<", "*"]


@given(
    st.lists(st.lists(st.sampled_from(PATH_PIECES), min_size=1).map("".join)),
    st.sampled_from([None, "/src/b"]),
)
def test_remembering_folders_changes_no_path(paths, build_dir):
    roots = Roots(["/src/root"])
    directories = Directories(roots, build_dir)
    assert list(map(directories.resolve, paths)) == [roots.resolve(path, build_dir) for path in paths]


@given(jobs(), st.randoms())
def test_shards_in_any_order_and_form_give_the_same_sites(texts, random):
    shards = [write(f"{index}.log", text) for index, text in enumerate(texts)]
    for index in random.sample(range(len(shards)), len(shards) // 2):
        shards[index] = write(
            f"{index}.json", as_json.of_snapshot(warnbudget.read_logs(shards[index], roots=["/src"]))
        )
    merged = warnbudget.read_logs(*random.sample(shards, len(shards)), roots=["/src"])
    assert as_json.of_snapshot(merged) == as_json.of_snapshot(warnbudget.read_logs(*shards, roots=["/src"]))
    assert [(site.key, site.message, site.unit, site.occurrences, site.targets) for site in merged.sites] == [
        (site.key, site.message, site.unit, site.occurrences, site.targets)
        for site in read("".join(texts)).sites
    ]


@given(jobs(), st.randoms())
def test_interleaved_whole_lines_are_not_refused_and_no_target_is_wrong(texts, random):
    texts = [re.sub(r"(?m)^\[.*\n|^  (puts|\^).*\n", "", text.replace("\n      [", " [")) for text in texts]
    queues = [text.splitlines(True) for text in texts]
    turns = list(itertools.chain.from_iterable([queue] * len(queue) for queue in queues))
    random.shuffle(turns)
    mixed = read("[1/1] Building CXX object a.o\n" + "".join(queue.pop(0) for queue in turns))
    truth = merge(map(read, texts))
    assert mixed.complete
    assert [(site.key, site.occurrences) for site in mixed.sites] == [
        (site.key, site.occurrences) for site in truth.sites
    ]
    for site, true in zip(mixed.sites, truth.sites, strict=True):
        assert set(site.targets) <= set(true.targets)
        assert all(map(site.may_be_on, true.targets))


FRAGMENTS = [
    b"\n",
    b"a.c",
    b":1",
    b":2: ",
    b"warning: ",
    b"error: ",
    b"[-Wx]",
    b" | ",
    b"^",
    b" ",
    b"\x1b[",
    b"\0",
    b"\xff",
]
FRAGMENTS += [
    b"1 warning generated.",
    b"[1/2] ",
    b"cc -c ",
    b"make: Entering directory ",
    b"In file included from ",
    b"(3)",
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=3), max_size=60))
def test_no_bytes_crash_the_parser_or_make_an_unreadable_snapshot(fragments):
    try:
        snapshot = warnbudget.read_logs(write("noise.log", b"".join(fragments)))
    except warnbudget.WarnbudgetError as error:
        assert "binary" in str(error)
    else:
        assert warnbudget.read_logs(write("noise.json", as_json.of_snapshot(snapshot))) == snapshot
