"""Edits that would harm another #if branch or a comment. In the examples, `«old→new»` is a splice."""

import re

import pytest

from warnbudget.source.edit_safety import why_unsafe
from warnbudget.source.file import SourceFile
from warnbudget.source.splice import Splice


def verdict(example):
    text, splices = "", []
    for kept, old, new in re.findall(r"([^«]*)(?:«([^→]*)→([^»]*)»)?", example):
        text += kept
        if old or new:
            splices.append(Splice("a.cpp", len(text), len(text + old), new.encode()))
        text += old
    return why_unsafe(SourceFile("a.cpp", text.encode()), splices) or "safe"


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        ("S() : «b(1)→a(2)»\n#ifdef X\n, «a(2)→b(1)»\n#endif\n{}", "#if"),
        ("t = { 7, «→{»80,\n#ifdef X\n81«→}»,\n#endif\n};", "#if"),
        ("x = «→(»a &&\n#if X\nb &&\n#endif\nc«→)» || d;", "#if"),
        ("«a\n#if X\n→»b\n#endif\n", "#if"),
        ("«→static »int f();\n#if X\n«→static »int f() {}\n#endif\n", "safe"),
        ("#if X\nx = «→(»a && b«→)» || c;\n#endif\n", "safe"),
        ("/*\n#if X */ x = «→(»a /*\n#endif */ && b«→)»;", "safe"),
        ("«→#if X\n»#pragma a«→\n#endif»\n", "safe"),
        ("f(«a /* why */, →»b);", "delete a comment"),
        ("f(«(a /* why */)→a /* why */»);", "safe"),
        ("S() : «b(1)→a(2)», // rows\n «a(2)→b(1)» {}", "away from its comment"),
        ("S() : «b(1)→a(2)»,\n // columns\n «a(2)→b(1)» {}", "away from its comment"),
        ("S()\n // rows\n : «b(1)→a(2)»,\n «a(2)→b(1)» {}", "away from its comment"),
        ("S() : «b(1)→a(2)» /* rows */, «a(2)→b(1)» {}", "away from its comment"),
        ("// Makes an S.\nS() : «b(1)→a(2)», «a(2)→b(1)» {} // empty\n", "safe"),
        ("// Makes an S.\nS()\n : «b(1 /* rows */)→a(2)»,\n «a(2)→b(1 /* rows */)» {}", "safe"),
        ("p = «0→nullptr»; // none\n", "safe"),
    ],
)
def test_what_is_refused(example, expected):
    assert expected in verdict(example)
