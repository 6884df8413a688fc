from dataclasses import replace

from warnbudget.model.site import Site
from warnbudget.verdict.compare.matching import match


def site(line, name, source=None, path="a.c"):
    return Site(path, line, 5, f"unused {name}", "-Wunused-variable", source=source or f"int {name};")


def test_an_edited_line_that_moved_with_its_neighbours_is_kept():
    old, new = [site(1, "a"), site(2, "b")], [site(8, "a"), site(9, "b", "long b;")]
    assert match(old, new).kept == tuple(zip(old, new, strict=True))


def test_the_same_message_on_other_code_elsewhere_is_new():
    old, new = [site(1, "a"), site(2, "b")], [site(1, "a"), site(30, "b", "long b;")]
    matching = match(old, new)
    assert (matching.gone, matching.new) == ((old[1],), (new[1],))


def test_a_site_that_may_not_move_is_not_matched_with_its_copy():
    old = [site(1, "a"), site(2, "b")]
    copy = [replace(site, path="copy.c") for site in old]
    assert match(old, copy).new == ()
    matching = match(old, copy, may_move=lambda site: site.line == 1)
    assert (matching.kept, matching.gone, matching.new) == (((old[0], copy[0]),), (old[1],), (copy[1],))
