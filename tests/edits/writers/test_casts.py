"""The casts that are written for implicit conversions and for C casts."""

import pytest
from support import write

from warnbudget.edits.writers.request import IN_MACRO

COMPOUND = "a compound assignment such as += converts its result, where no cast can go"
TEMPLATE = "the type may depend on a template parameter"
CONSTANT = "the conversion changes the value of a constant, which is probably a bug"
LIBRARY = """\
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
namespace std { template <class T> struct vector {
  typedef T value_type; typedef size_t size_type;
  T& operator[](size_type); void push_back(value_type); size_type size() const; }; }
template <class T> struct Box { T item; };
void seek(__off_t);
"""
CONVERSIONS = {
    "wide = u;": "wide = static_cast<int64_t>(u);",
    "i = v.size();": "i = static_cast<int>(v.size());",
    "v[i] = 1;": "v[static_cast<size_t>(i)] = 1;",
    "v.push_back(u);": "v.push_back(static_cast<int64_t>(u));",
    "box.item = u;": "box.item = static_cast<int64_t>(u);",
    "bytes.item = i;": "bytes.item = static_cast<uint8_t>(i);",
    "plain = u;": "plain = static_cast<long>(u);",
    "u = u * i;": "u = u * static_cast<uint64_t>(i);",
    "u = sizeof(int) * (i - 1);": "u = sizeof(int) * static_cast<size_t>(i - 1);",
    "new char[i];": "new char[static_cast<size_t>(i)];",
    "seek(u);": "seek(static_cast<off_t>(u));",
    "store::open(u);": "store::open(static_cast<store::id>(u));",
    "table.at(i);": "table.at(static_cast<store::Table::index>(i));",
    "take((wide));": "take(static_cast<int>(wide));",
    "take(wide + 1);": "take(static_cast<int>(wide + 1));",
    "i = (wide) + (wide);": "i = static_cast<int>((wide) + (wide));",
    "i = i ? wide : 0;": "i = static_cast<int>(i ? wide : 0);",
    "u = i ? wide : 0;": "u = i ? static_cast<uint64_t>(wide) : 0;",
    "u += i;": "u += static_cast<uint64_t>(i);",
    "i += d;": COMPOUND,
    "x *= d;": COMPOUND,
    "x = 0.1;": "x = 0.1f;",
    "i = 1.5;": CONSTANT,
    "take(5000000000);": CONSTANT,
    "i = TWICE(wide);": "i = static_cast<int>(TWICE(wide));",
    "SET(i, wide);": IN_MACRO,
    "struct S { size_t n = -1; } s;": "struct S { size_t n = static_cast<size_t>(-1); } s;",
    "if (i) return(wide);": "if (i) return static_cast<int>(wide);",
}


@pytest.mark.parametrize("program", ["clang-14", "clang-19", "clang-23"])
def test_a_conversion_is_cast_to_the_type_that_the_code_declares(rewrite, program):
    write("system/library", LIBRARY)
    write(
        "store.h",
        "namespace store { typedef int64_t id; void open(id);\nstruct Table { using index = uint16_t; void at(index); }; }\n",
    )
    prelude = (
        '#include <library>\n#include "store.h"\n#define TWICE(n) (2 * (n))\n#define SET(a, b) a = b\n'
        "void take(int); size_t size;\nint f(int i, int64_t wide, long plain, uint64_t u, double d, float x,\n"
        "  std::vector<int64_t> v, Box<int64_t> box, Box<uint8_t> bytes, store::Table table) {"
    )
    assert (
        rewrite.lines(prelude, CONVERSIONS, "-Wconversion", "-isystem", "system", program=program)
        == CONVERSIONS
    )


@pytest.mark.parametrize("program", ["clang-19", "clang-22"])
def test_c_gets_c_casts_with_only_the_parentheses_that_it_needs(rewrite, program):
    cases = {
        "i = n;": "i = (int)n;",
        "i = -p->at[1]++;": "i = (int)-p->at[1]++;",
        "i = (long)u;": "i = (int)(long)u;",
        "i = n + 1;": "i = (int)(n + 1);",
        "i = (n) - (n);": "i = (int)((n) - (n));",
        "i = (n + 1);": "i = (int)(n + 1);",
        "memset(p, 0, i);": "memset(p, 0, (size_t)i);",
        "u = i;": "u = (unsigned)i;",
        "c = 200;": "c = (signed char)200;",
    }
    prelude = "#include <string.h>\nstruct s { long at[2]; };\nvoid f(int i, long n, unsigned u, signed char c, struct s *p) {"
    assert rewrite.lines(prelude, cases, "-Wconversion", program=program, name="a.c") == cases


def test_a_header_that_offers_itself_to_c_gets_a_c_cast(rewrite):
    header = '#ifdef __cplusplus\nextern "C" {\n#endif\nint f(long n) { return %s; }\n#ifdef __cplusplus\n}\nint g(long n) { return %s; }\n#endif\n'
    assert rewrite(header % ("n", "n"), "-Wconversion", name="a.hpp") == header % (
        "(int)n",
        "static_cast<int>(n)",
    )


def test_only_casts_that_can_lose_digits_are_marked_as_narrowing(rewrite):
    rewrite("void f(int i, long n, unsigned u, float x) {\ni = n;\nu = i;\nx = i;\n}\n", "-Wconversion")
    assert rewrite.narrows == {2: True, 3: False, 4: True}


def test_no_cast_rests_on_one_instantiation_of_a_template(rewrite):
    cases = {
        "item = n;": TEMPLATE,
        "copy = n;": TEMPLATE,
        "alias = n;": TEMPLATE,
        "deduced = n;": TEMPLATE,
        "set(n);": TEMPLATE,
        "(void)(item * i);": TEMPLATE,
        "item = (T)n;": TEMPLATE,
        "i = (int)item;": TEMPLATE,
        "i = n;": "i = static_cast<int>(n);",
        "i = (int)n;": "i = static_cast<int>(n);",
        "return n;": TEMPLATE,
        "} template struct Box<unsigned>; namespace {": "} template struct Box<unsigned>; namespace {",
    }
    prelude = (
        "template <class T> struct Box { typedef T Item; T item; Item alias; void set(T); T f(long, int); };\n"
        "template <class T> T Box<T>::f(long n, int i) { T copy; auto deduced = item;"
    )
    assert rewrite.lines(prelude, cases, "-Wconversion", "-Wold-style-cast") == cases


def test_a_c_cast_becomes_the_named_cast_that_means_the_same(rewrite):
    cases = {
        "i = (int)d + 1;": "i = static_cast<int>(d) + 1;",
        "i = (int) (d + 1);": "i = static_cast<int>(d + 1);",
        "i = (int)/* why */d;": "i = static_cast<int>(/* why */d);",
        "i = (int)(long)d;": "i = static_cast<int>(static_cast<long>(d));",
        "n = (long)text;": "n = reinterpret_cast<long>(text);",
        "text = (char *)any;": "text = static_cast<char *>(any);",
        "text = (char*)fixed;": "text = const_cast<char*>(fixed);",
        'text = (char*)"a";': 'text = const_cast<char*>("a");',
        "text = (char*)&i;": "text = reinterpret_cast<char*>(&i);",
        "text = (char*)blob;": "text = const_cast<char*>(static_cast<const char*>(blob));",
        "any = (int*)fixed;": "any = const_cast<int*>(reinterpret_cast<const int*>(fixed));",
        "any = (Derived*)base;": "any = static_cast<Derived*>(base);",
        "i = SAME((int)-base->at[0] + 1);": "i = SAME(static_cast<int>(-base->at[0]) + 1);",
        "i = ROUND(d);": IN_MACRO,
        "if (i) return(int)d;": "if (i) return static_cast<int>(d);",
    }
    prelude = (
        "#define SAME(x) (x)\n#define ROUND(x) ((int)(x))\nstruct Base { long at[1]; }; struct Derived : Base {};\n"
        "int f(int i, long n, double d, char* text, const char* fixed, void* any, const void* blob, Base* base) {"
    )
    assert rewrite.lines(prelude, cases, "-Wold-style-cast") == cases


def test_gcc_alone_gets_no_cast_and_is_told_why(rewrite):
    source = "int f(long n) { return n; }\nint g(long n) { return (int)n; }\n"
    assert rewrite(source, "-Wconversion", "-Wold-style-cast", program="g++") == source
    assert [line for line, reason in rewrite.left.items() if "needs clang" in reason] == [1, 2]


def test_bytes_that_are_not_ascii_stay_as_they_are(rewrite):
    source = b"\xef\xbb\xbfint f(long n) { /* \xe9 */ return %s; }\r\nint g(long n) { return %s; }\r\n"
    after = rewrite(source % (b"n", b"(int /* \xe9 */)n"), "-Wconversion", "-Wold-style-cast")
    assert after == source % (b"static_cast<int>(n)", b"static_cast<int /* \xe9 */>(n)")


def test_a_type_that_a_macro_names_is_cast_to_that_macro(rewrite):
    cases = {
        "x = d;": "x = static_cast<real>(d);",
        "x = 0.1;": "x = static_cast<real>(0.1);",
        "scale(d);": "scale(static_cast<real>(d));",
        "x = x * i;": "x = x * static_cast<real>(i);",
        "position = u;": "position = static_cast<offset>(u);",
        "counts[1] = u;": "counts[1] = static_cast<COUNT>(u);",
        "mix(d, 1);": "the code does not show which name it has for 'float' here",
        "plain = d;": "plain = static_cast<float>(d);",
        "return d;": "return static_cast<real>(d);",
    }
    prelude = (
        "#include <stdint.h>\n#ifdef EXACT\n#define real double\n#else\n#define real float\n#endif\n"
        "#define wide int64_t\n#define offset wide\nvoid scale(const real by); void mix(real a, float b);\n"
        "static real f(int i, uint64_t u, double d, real x, float plain, offset position, COUNT* counts) {"
    )
    assert rewrite.lines(prelude, cases, "-Wconversion", "-DCOUNT=int") == cases


def test_no_cast_rests_on_one_branch_of_an_if(rewrite):
    another = "another #if branch declares a name in the statement with another type"
    cases = {
        "total = n;": another,
        "state.size = n;": another,
        "store(n);": another,
        "i = (int)total;": another,
        "(void)(handle)n;": "the type is a pointer in only some builds, which may need another cast",
        "same = n;": "same = static_cast<int>(n);",
        "i = n;": "i = static_cast<int>(n);",
    }
    write(
        "port.h",
        "#ifdef BIG\nlong total; struct State { long size; }; void store(long); typedef void* handle;\n"
        "int same; void local(long i) { char n; }\n#else\n"
        "int total; struct State { int size; }; void store(int); typedef int handle;\n"
        "int same; void local(int i) { short n; }\n#endif\n",
    )
    prelude = '#include "port.h"\nvoid f(int i, long n, State state) {'
    assert rewrite.lines(prelude, cases, "-Wconversion", "-Wold-style-cast") == cases
