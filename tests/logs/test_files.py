import bz2
import gzip
import json
import lzma
import sys
from pathlib import Path

import pytest
from support import DATA, LOG_22, build_log, read, run, warning, write, write_budget, write_log
from xopen import xopen

import warnbudget
from warnbudget.logs.input.windows import windows
from warnbudget.logs.syntax import context
from warnbudget.model import snapshot
from warnbudget.report.data import as_json


def zstd(data):
    with xopen("packed.zst", "wb", threads=0) as stream:
        stream.write(data)
    return Path("packed.zst").read_bytes()


PACKINGS = [gzip.compress, bz2.compress, lzma.compress, zstd]
SAVINGS = [
    lambda data: data.replace(b"\n", b"\r\n"),
    lambda data: b"\xef\xbb\xbf" + data,
    lambda data: data.replace(b"\n", b"\r\n").decode().encode("utf-16"),
    lambda data: data.replace(b"warning", b"war\0ning") + b"\0" * 5000,
    lambda data: data.rstrip(),
]


@pytest.mark.parametrize("saved", PACKINGS + SAVINGS)
def test_a_log_or_snapshot_as_people_save_it(saved):
    clean = warnbudget.read_logs(LOG_22)
    assert warnbudget.read_logs(write("log", saved(LOG_22.read_bytes()))) == clean
    if saved is not SAVINGS[3]:
        assert warnbudget.read_logs(write("snapshot", saved(as_json.of_snapshot(clean).encode()))) == clean


def test_a_log_copied_from_a_web_page():
    copied = warnbudget.read_logs(write("log", LOG_22.read_text().replace(" ", "\xa0")))
    assert copied == warnbudget.read_logs(LOG_22)


def test_latin_1_and_compressed_standard_input():
    log = gzip.compress(build_log(warning(source="// caf?")).encode().replace(b"?", b"\xe9"))
    assert run("parse", "-", "--format", "json", stdin=log).json["sites"][0]["source"] == "// caf\ufffd"


@pytest.mark.parametrize("pack", PACKINGS)
def test_a_truncated_archive_is_one_clear_line(pack):
    write_budget()
    ran = run("check", write("log", pack(LOG_22.read_bytes())[:-9]), "--allow-incomplete", code=2)
    assert ran.err.count("\n") == 1
    assert "truncated or damaged" in ran.err


def test_a_binary_file_and_a_directory():
    assert "binary file" in run("parse", sys.executable, code=2).err
    assert "Is a directory" in run("parse", ".", code=2).err
    assert "No such file" in run("parse", "absent.log", code=2).err


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: text.replace('"sites"', '"sights"'),
        lambda text: text.replace('"line": 8', '"line": "8"'),
        lambda text: text.replace('"occurrences": 1', '"occurrences": -1'),
        lambda text: text.replace('"complete": true', '"complete": 1'),
        lambda text: text.replace("-Wsign-compare", "-Wx; rm"),
        lambda text: '{"version": 1, "sites": ' + "[" * 100_000,
    ],
)
def test_a_damaged_snapshot_is_refused(damage):
    text = run("parse", LOG_22, "--format", "json").out
    assert "damaged" in run("parse", write("s.json", damage(text)), code=2).err


def test_a_newer_snapshot_asks_for_an_upgrade():
    assert "Upgrade" in run("parse", write("s.json", '{"version": 2, "sites": {}}'), code=2).err


def test_the_version_1_snapshot_opens_whole():
    stored = DATA / "version-1/snapshot.json"
    reread, original = run("parse", stored, "--format", "json").json, json.loads(stored.read_text())
    assert {key: reread[key] for key in original} == original


def test_a_long_line_is_read_and_one_past_the_limit_is_refused():
    message = "Tile<" * 200_000
    assert warnbudget.read_logs(write_log(warning(message=message))).sites[0].message == message
    assert "16 MiB" in run("parse", write("long.log", "x" * (17 << 20)), code=2).err


@pytest.mark.parametrize("shift", ["", "x", "xx"])
def test_only_the_start_of_a_long_note_is_held(shift):
    header = "a.c:1:2: warning: m [-Wshadow]\n"
    log = f"{header}b.h:3:4: note: {shift}{'€' * 400_000}\n"
    [note] = read(log).sites[0].notes
    assert (note.location, note.message[:400]) == ("b.h:3:4", (shift + "€" * 400)[:400])
    assert len(context.cut_below(next(windows([log, "\n" * 40_000])), len(header) - 1, len(log))) < 70_000


def test_too_many_sites(monkeypatch):
    monkeypatch.setattr(snapshot, "MOST_SITES", 1)
    assert "the limit" in run("parse", write_log(warning(line=1), warning(line=2)), code=2).err


def test_merging_names_the_incomplete_shard_and_remarks_on_compilers():
    good, other = write_log(compiler=22, name="a.log"), write_log(compiler=23, name="b.log")
    ran = run("parse", good, other, write("c.log", ""), "--format", "json")
    assert (ran.json["complete"], ran.json["compiler"]) == (False, None)
    assert "incomplete: c.log" in ran.err
    assert "clang-22 and clang-23" in ran.said
