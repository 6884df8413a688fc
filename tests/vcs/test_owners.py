"""CODEOWNERS and remotes. The right values are from GitHub's and GitLab's documentation."""

import codecs
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import commit, tool, write

from warnbudget.project.root import find_roots
from warnbudget.support.errors import WarnbudgetError
from warnbudget.vcs.owners import Owners
from warnbudget.vcs.remote import GITHUB, GITLAB, parse_remote
from warnbudget.vcs.repository import Repository


@pytest.mark.parametrize(
    ("pattern", "path", "on_github", "on_gitlab"),
    [
        ("*", "src/.hidden/a.cpp", True, True),
        ("*.hip", "src/deep/a.hip", True, True),
        ("*.hip", "src/a.HIP", False, False),
        ("/src/", "src/deep/a.cpp", True, True),
        ("/src/", "lib/src/a.cpp", False, False),
        ("src/", "lib/src/a.cpp", True, True),
        ("src/", "lib/src", False, False),
        ("/src", "src/a.cpp", True, False),
        ("**/gpu", "a/b/gpu/c/d.hip", True, False),
        ("src/*", "src/a.cpp", True, True),
        ("src/*", "src/deep/a.cpp", False, False),
        ("src/a.cpp", "lib/src/a.cpp", False, True),
        ("/src/**", "src/deep/a.cpp", True, False),
        ("/src/**/*.h", "src/a.h", True, True),
        ("/src/**/*.h", "src/b/c/a.h", True, True),
        ("/src/*/a.?", "src/b/a.h", True, True),
        ("/src/*/a.?", "src/b/c/a.h", False, False),
        (r"my\ dir/", "my dir/a.h", True, True),
        (r"/a\*.h", "ab.h", False, False),
        (r"/a\*.h", "a*.h", True, True),
        ("*.[ch]", "a.h", False, True),
        (r"\#a.h", "#a.h", False, True),
    ],
)
def test_patterns(pattern, path, on_github, on_gitlab):
    owned = [Owners(f"{pattern} @team", service).of(path) == ("@team",) for service in (GITHUB, GITLAB)]
    assert owned == [on_github, on_gitlab]


@given(
    st.lists(st.sampled_from(["a", "b", "*.h", "a*", "?", "**"]), min_size=1, max_size=3),
    st.sampled_from(["{}", "/{}", "{}/", "/{}/"]),
)
def test_github_agrees_with_gits_own_ignore_rules(names, shape):
    pattern = shape.format("/".join(names))
    paths = [
        f"{top}{below}{name}"
        for top in ("", "a/", "b/")
        for below in ("", "ab/", "b/a/")
        for name in ("x.h", "ac")
    ]
    if not Path(".git").exists():
        tool("git", "init", "-q")
    write(".gitignore", pattern)
    ignored = tool("git", "check-ignore", "--no-index", *paths, succeeds=None).split()
    owners = Owners(f"{pattern} @team", GITHUB)
    assert [path for path in paths if owners.of(path)] == ignored


def test_on_github_the_last_rule_wins_and_a_bad_line_is_named():
    lines = ["* @all a@example.com", "/src/ @org/core # not @this", "/src/gen", "!/src/a.h @x", "*.h core"]
    owners = Owners("\n".join(lines), GITHUB)
    assert [owners.of(path) for path in ("a.c", "src/a.h", "src/gen/b.h")] == [
        ("@all", "a@example.com"),
        ("@org/core",),
        (),
    ]
    assert [remark.split()[0] for remark in owners.remarks] == ["CODEOWNERS:4", "CODEOWNERS:5"]


def test_on_gitlab_each_section_adds_its_owners():
    owners = Owners(
        """
        * @all
        !/gen/
        [GPU kernels][2] @gpu @@maintainer
        *.hip
        !/test/
        /test/keep.hip @never
        ^[Headers]
        *.h nobody @org/api/public  # and @reviewer
        [gpu KERNELS]
        /src/scan.hip @scan
        [Broken
        /lib/ @lib
        """,
        GITLAB,
    )
    assert owners.of("src/a.hip") == ("@all", "@gpu", "@@maintainer")
    assert owners.of("src/scan.hip") == ("@all", "@scan")
    assert owners.of("test/keep.hip") == ("@all",)
    assert owners.of("gen/a.h") == ("@org/api/public", "@reviewer")
    assert owners.of("lib/a.hip") == ("@all", "@lib")
    assert len(owners.remarks) == 1


@pytest.mark.parametrize(("host", "first"), [("github.com", "@.github"), ("gitlab.com", "@.")])
def test_the_remote_decides_which_file_is_read(host, first):
    for folder in (".github", ".", "docs", ".gitlab"):
        write(f"{folder}/CODEOWNERS", f"* @{folder}")
    commit()
    tool("git", "remote", "add", "origin", f"git@{host}:org/lib.git")
    assert Repository(find_roots()).owners_of("a.c") == (first,)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(encoding):
    write("CODEOWNERS", codecs.encode("/src/\t@core\r\n[Docs]\r\n*.h @api\r\n", encoding))
    assert Repository(find_roots()).owners_of("src/a.h") == ("@core", "@api")


def test_a_file_past_the_limit_is_refused():
    write("CODEOWNERS", "#" * (4 << 20))
    with pytest.raises(WarnbudgetError, match="larger than 3 MiB"):
        Repository(find_roots()).owners_of("a.h")


def test_a_root_below_the_top_and_paths_outside():
    write("CODEOWNERS", "* @all\n/libs/ck/src/ @ck")
    write("libs/ck/src/a.h", "")
    commit()
    repository = Repository(find_roots(["/built/elsewhere", "libs/ck"]))
    assert repository.owners_of("src/a.h") == ("@ck",)
    assert not any(map(repository.owners_of, ["/usr/include/a.h", "../a.h", "<built-in>", None]))


@pytest.mark.parametrize(
    ("address", "page"),
    [
        ("https://github.com/org/lib.git", "https://github.com/org/lib/blob"),
        ("https://x-access-token:s3cret@github.com/org/lib/", "https://github.com/org/lib/blob"),
        ("https://me@example.com:s3cret@github.com/org/lib?token=s3cret", "https://github.com/org/lib/blob"),
        ("git@github.com:org/lib.js.git", "https://github.com/org/lib.js/blob"),
        ("git@github.com-work:org/lib", "https://github.com/org/lib/blob"),
        ("ssh://git@ssh.github.com:443/org/lib.git", "https://github.com/org/lib/blob"),
        (
            "https://gitlab-ci-token:s3cret@gitlab.example.com:8443/a/b/lib.git",
            "https://gitlab.example.com:8443/a/b/lib/-/blob",
        ),
        ("ssh://git@code.example.com:2222/a/lib.git", "https://code.example.com/a/lib/-/blob"),
        ("https://git.example.org/a/lib.git", None),
        ("https://me:s3/cret@github.com/org/lib", None),
        ("javascript://github.com/%0Aalert(1)/x", None),
        ("/srv/github/org/lib.git", None),
        ("C:/github/lib", None),
    ],
)
def test_remotes(address, page, monkeypatch):
    monkeypatch.setenv("CI_SERVER_URL", "https://code.example.com")
    remote = parse_remote(address)
    assert (remote and remote.of_file("c0ffee", "my dir/a#.h")) == (page and f"{page}/c0ffee/my%20dir/a%23.h")
    assert "s3" not in repr(remote)


def test_only_files_in_git_are_linked_and_quoted():
    write("a.h", "int a;\r\nint b;\n")
    Path("link.h").symlink_to("secret.h")
    commit()
    write("secret.h", "token")
    tool("git", "remote", "add", "origin", "git@github.com:org/lib.git")
    repository = Repository(find_roots())
    assert (
        repository.link("a.h")
        == f"https://github.com/org/lib/blob/{tool('git', 'rev-parse', 'HEAD').strip()}/a.h"
    )
    assert repository.link("secret.h") is None
    assert [repository.lines(path) for path in ("a.h", "secret.h", "link.h", ".git/config")] == [
        [b"int a;", b"int b;"],
        [],
        [],
        [],
    ]
