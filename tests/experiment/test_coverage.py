"""Which lines a lane compiles into code. A line that none does ends in a comment that says why."""

import os
import re
from pathlib import Path

import pytest
from experiment.experiments import BARE_HIP, DEVICE, configure, experiment_on
from support import write

from warnbudget.experiment.coverage.compiled_sources import Spot
from warnbudget.experiment.coverage.coverage import Coverage
from warnbudget.source.file import SourceFile

HEADER = """\
#ifndef LIB_H
#define LIB_H
#define USED 3
#define INNER 4
#define OUTER (INNER + 1)
#define UNUSED 5  // UNUSED
#define ONLY_IN_A_TEMPLATE 6  // UNUSED
#define PING PONG  // UNUSED
#define PONG PING  // UNUSED
#define LONG(x) \\
  ((x) + 1)
#define DROPPED(x) do {} while (0)  // UNUSED
#define MAKE(name) template <class T> T name(T x) { return x; }  // UNUSED
#ifdef _WIN32
typedef long handle;  // BRANCH
#define WIDTH 8  // BRANCH
#elif defined(__linux__)
typedef int handle;  // UNUSED
#define WIDTH 4
#elif defined(__APPLE__)  // BRANCH
#endif
namespace lib {
constexpr int kUsed = 1;
constexpr int kUnused = 2;  // UNUSED
enum Colour {
  red = 1,
  green = 2,  // UNUSED
};
int declared(int a,
             int b);
int defaulted(int a = 3);  // UNUSED
class Shape {  // UNUSED
 public:
  virtual ~Shape() = default;
  virtual int area() const = 0;  // UNUSED
  Shape(int w) : width_{w},
                 height_(2) {
  }
  int uncalled() const
  {
    return width_;
  }
 private:
  int width_;
  int height_;
};  // UNUSED
template <class T>
T instantiated(T x) {
  if constexpr (sizeof(T) > 64) {  // STATEMENT
    T copy;  // STATEMENT
    return copy + x;  // STATEMENT
  } else {  // STATEMENT
    using Same = T;
    return Same(x);
  }
}
template <class T>  // TEMPLATE
T never(T x) {  // TEMPLATE
  T copy;  // TEMPLATE
  return x + ONLY_IN_A_TEMPLATE;  // TEMPLATE
}  // TEMPLATE
template <class T>
struct Box {
  T value;
  T get() const { return value; }
  T twice() const {  // STATEMENT
    return value * 2;  // STATEMENT
  }  // STATEMENT
};
template <class T> struct Pair { T first; };
template <class T> struct Unmade { T first; };  // TEMPLATE
MAKE(identity)  // UNUSED
inline int last() { return 0; }
}
#endif
"""
SOURCE = """\
#include "lib.h"
template <class F> void keep(F) {}
int table[] = {
  1, 2,
};
int use(int n, int unused,
        lib::Box<int> box) {
  int later;
  (void)unused;
  lib::Pair<int> pair = {n};
  later = lib::declared(USED + OUTER + WIDTH,
                        LONG(pair.first));
  DROPPED(n > 0);  // STATEMENT
  if (lib::declared(n, n))
    DROPPED(n > 1);  // STATEMENT
  if (0) {  // STATEMENT
    later = 9;  // STATEMENT
  }  // STATEMENT
  switch (n) {
    case lib::red:
      ++later;
      [[fallthrough]];
    default:
      break;
  }
  keep([](auto x) {
    return x + 1;  // STATEMENT
  });
#ifdef TRACE
  later = 0;  // BRANCH
#endif
  return later + lib::instantiated(n) + box.get() + lib::kUsed;
}
"""


def not_compiled(*paths, folders=()):
    files = [SourceFile(os.path.realpath(path), Path(path).read_bytes()) for path in paths]
    lines = {
        Spot(file.path, token.start): (os.path.basename(file.path), file.line_of(token.start))
        for file in files
        for token in file.all_tokens
        if token not in file.comments
    }
    with experiment_on(*folders) as experiment:
        answers = Coverage.of_baseline(experiment, [file.path for file in files]).not_compiled(lines)
    return {lines[spot]: why.name for spot, why in answers.items()}


def marked(path, text):
    comments = (re.search(r"// ([A-Z]+)$", line) for line in text.split("\n"))
    return {(path, line): found[1] for line, found in enumerate(comments, 1) if found}


@pytest.mark.parametrize("command", ["clang++-14", "clang++-23 -O2", "g++", "g++ -O2"])
def test_each_kind_of_line(command):
    write("lib.h", HEADER)
    write("a.cpp", SOURCE)
    write("unread.h", "int x;  // FILE\n")
    configure(f"{command} -std=c++17", "a.cpp")
    wanted = marked("lib.h", HEADER) | marked("a.cpp", SOURCE) | {("unread.h", 1): "FILE"}
    assert not_compiled("lib.h", "a.cpp", "unread.h") == wanted


SPECIALIZATIONS = """\
template <class T> struct Size { static const int value = 0; };
template <> struct Size<unsigned char> { static const int value = 1; };
template <> struct Size<long> { static const int value = 8; };  // SPECIALIZATION
template <class T> struct Size<T*> { static const int value = 4; };  // SPECIALIZATION
template <class T> struct Limit { static const int most; static const int least; };  // TEMPLATE
template <> const int Limit<int>::least = 0;  // UNUSED
template <class T> T twice(T x) { return x + x; }
template <> char twice(char x) { return x; }
template <> short twice(short x);
template long twice(long);  // INSTANTIATION
template <class T> struct Box { template <class U> U as(); };  // TEMPLATE
template <> template <class U> U Box<int>::as() { return 0; }  // TEMPLATE
"""


@pytest.mark.parametrize("compiler", ["clang++-19", "g++"])
def test_a_full_specialization_needs_no_instantiation(compiler):
    write("lib.h", SPECIALIZATIONS)
    write("a.cpp", '#include "lib.h"\nint f(short n) { return Size< unsigned char >::value + twice(n); }\n')
    configure(compiler, "a.cpp")
    assert not_compiled("lib.h") == marked("lib.h", SPECIALIZATIONS)


def test_any_lane_and_any_gpu_target_counts():
    source = (
        f"#if defined(__gfx1030__)\ntypedef int wave;\n{DEVICE} wave narrow() {{ return 1; }}\n"
        "#elif defined(__gfx942__)\ntypedef long wave;  // BRANCH\n#endif\n"
        "#ifdef NDEBUG\nint release;\n#else\nint debug;\n#endif\n"
    )
    write("a.cpp", source)
    configure(f"clang++-22 {BARE_HIP}", "a.cpp", directory="debug")
    configure("g++ -DNDEBUG", "a.cpp", directory="release")
    assert not_compiled("a.cpp", folders=["debug", "release"]) == marked("a.cpp", source)


def test_line_numbers_that_a_file_sets_itself_are_not_trusted():
    write("a.cpp", "#line 3\nint f() { return 1; }\ntemplate <class T> T g(T x) { return x; }\n")
    configure("clang++-19", "a.cpp")
    assert ("a.cpp", 3) in not_compiled("a.cpp")
