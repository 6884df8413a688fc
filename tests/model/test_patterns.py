from hypothesis import given, settings
from hypothesis import strategies as st
from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

from warnbudget.support.patterns import Patterns

NAMES = st.sampled_from(["a", "ab", "src", "é", "a.h", "b c", "[a]"])
PIECES = st.sampled_from(
    ["a", "ab", "src", "é", "b c", "*", "**", "*.h", "a*", "?b", "[ab]", "[!a]b", r"\[a\]"]
)
PATTERNS = st.builds(
    lambda start, pieces, end: start + "/".join(pieces) + end,
    st.sampled_from(["", "", "/", "!"]),
    st.lists(PIECES, min_size=1, max_size=3),
    st.sampled_from(["", "/", " "]),
)


@settings(max_examples=400)
@given(st.lists(PATTERNS, max_size=6), st.lists(st.lists(NAMES, min_size=1, max_size=3).map("/".join)))
def test_the_index_finds_what_trying_every_pattern_finds(patterns, paths):
    indexed = Patterns(patterns)
    for path in paths:
        matching = [pattern for pattern in patterns if GitIgnoreBasicPattern(pattern).regex.search(path)]
        last = matching[-1] if matching and not matching[-1].startswith("!") else None
        assert indexed.last_match(path) == last
