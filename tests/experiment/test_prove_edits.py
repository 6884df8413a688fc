"""`prove` on many small edits. In a case, `«old|new»` is the edit, and `-----` ends the unit's header."""

import re

import pytest
from experiment.experiments import configure
from support import commit, write

import warnbudget

COMMANDS = ["clang++-23 -g", "g++ -O2"]
PRELUDE = """\
#define CHECK(x) ((void)0)
#define FIRST(a, b) use(a)
#define BOTH(a, b) (use(a), use(b))
#define NULL __null
typedef unsigned long size_t;
void use(long);
int get();
"""

# Each of these changes the program in some build, or for some user of the header.
NEVER_THE_SAME = {
    "template_beside_a_function": "template <class T> T t(T x) { return x «+|-» 1; } int f() { return 1; }",
    "value_in_a_specialization": (
        "template <class T> struct Is { static const int wide = 0, size = 0; };\n"
        "template <> struct Is<char> { static const int wide = 1, size = 1; };\n"
        "template <> struct Is<long> { static const int wide = «1|0», size = 8; };\n-----\n"
        "int f() { return Is<long>::size + Is<char>::wide; }"
    ),
    "lambda_never_called": "template <class F> void k(F) {}\nvoid f() { k([](auto x) { return x «+|-» 1; }); }",
    "discarded_branch": "int f(int a) { if constexpr (sizeof(a) > 8) return «1|2»; else return a; }",
    "constant_condition": "int f(int a) {\n  if (sizeof(long) == «4|2»)\n    return 1;\n  return a;\n}",
    "jump_under_a_constant": "void f() { for (;;) { use(1); if (sizeof(long) == 4) «break|continue»; } }",
    "jump_in_a_block": "void f() { for (;;) { use(1); if (sizeof(long) == 4) { «break|continue»; } } }",
    "brace_moved": "void f() { if (sizeof(long) == 8) { use(1); «} use(2);|use(2); }» }",
    "else_added": "void f() { if (sizeof(long) == 4) use(1); «|else »use(2); }",
    "constant_switch": "void f() { switch (sizeof(long)) { case «4|2»: return; default: use(1); } }",
    "discarded_operand": "int f(int a, int b) { return sizeof(long) == 8 ? a : b «+|-» 1; }",
    "discarded_literal": "const bool wide = true;\n-----\nlong f(int a) { return wide ? a : «1|2»; }",
    "discarded_operand_in_a_template": "template <bool B> int t(int a) { return B ? a : «1|2»; }\nint f(int a) { return t<true>(a); }",
    "short_circuit": "constexpr bool on = false;\nvoid f(int a) { use(on && a «>|<» 1); }",
    "constant_in_a_condition": "int f(int a) { return sizeof(long) == «4|2» ? 1 : a; }",
    "check_beside_a_call": "void f(int a) { CHECK(a «>|<» 1); use(a); }",
    "dropped_argument": "void f(int a) { FIRST(a, a «+|-» 1); }",
    "dropped_inner_argument": "void f(int a) { BOTH(a, (FIRST(a, «1|2»), 3)); }",
    "dropped_part_of_a_macro": "#define LOG(x) do { if (0) use(«x|x + 1»); get(); } while (0)\nvoid f(int a) { LOG(a); }",
    "parameter_in_a_check": "void f(int «a|/*a*/») { CHECK(a > 1); }",
    "variable_in_a_check": "void f() { «int a = |»get(); CHECK(a > 1); }",
    "value_in_a_check": "void f() { int wanted = «3|4»; CHECK(get() == wanted); }",
    "count_in_a_check": "void f() { int n = 0; get(); n += «1|2»; CHECK(n == 1); }",
    "renamed_but_not_in_a_branch": "int n;\nvoid f() { int «n|m» = get(); use(«n|m»);\n#ifdef _WIN32\n  use(n);\n#endif\n}",
    "function_of_another_branch": "«static int h() { return 1; }|»\n#ifdef _WIN32\nint f() { return h(); }\n#endif",
    "macro_of_another_branch": "#define SUM «1 + 2|(1 + 2)»\nint f() { return SUM; }\n#ifdef _WIN32\nint g() { return SUM * 2; }\n#endif",
    "feature_of_another_branch": "«|#define FAST»\n#ifdef FAST\n#endif\n#ifdef _WIN32\n#ifdef FAST\nint g();\n#endif\n#endif",
    "other_condition": "int f() {\n#ifdef «_WIN32|_WIN64»\n  return 1;\n#endif\n  return 2;\n}",
    "wider_condition": "int f() {\n#if defined(__linux__)«| && !defined(SLOW)»\n  use(1);\n#endif\n  return 2;\n}",
    "wrapped": "void f() {\n«|#ifdef __linux__\n»  use(1);\n«|#endif\n»}",
    "unwrapped": "void f() {\n«#ifdef __linux__\n|»  use(1);\n«#endif\n|»}",
    "endif_moved": "void f() {\n#ifdef __linux__\n  use(1);\n«#endif\n  use(2);|  use(2);\n#endif»\n}",
    "undef": "#define A 1\nint f() { return A; }\n«|#undef A»\n-----\n",
    "ignored_pragma": "void f(int* p) {\n«#pragma omp atomic\n|»  ++*p;\n}",
    "packed": "«|#pragma pack(1)»\nstruct S { char a; int b; };\n-----\n",
    "constant": "constexpr int kSize = «4|5»;\n-----\nint f() { return kSize / 2; }",
    "constant_in_a_class": "struct S { static const int kSize = «4|5»; };\n-----\nbool f() { return S::kSize > 1; }",
    "macro_value": "#define SIZE «4|5»\n-----\nint f() { return SIZE / 2; }",
    "enumerator": "enum E { a, b = «1|2» };\n-----\nint f() { return a; }",
    "enumerator_removed": "enum E { a, «b, |»c };\n-----\nbool f() { return a > 0 || c; }",
    "enumerators_swapped": "enum E { z, «a, b|b, a» };\n-----\nint f() { return a + b; }",
    "enum_base": "enum class E : «char|short» { a };\n-----\nint f(E* e) { return 1; }",
    "default_argument": "int d(int a = «3|4»);\n-----\nint f() { return d(1); }",
    "default_of_a_definition": "inline int d(int a = «3|4») { return a; }\n-----\nint f() { return d(1); }",
    "default_of_a_template": "template <class T = «int|long»> T d() { return 1; }\n-----\nint f() { return d<char>(); }",
    "member_initializer": "struct S { int a = «1|2»; };\n-----\nint f(S* s) { return s->a; }",
    "field_type": "struct S { int a; «int|long» b; };\n-----\nS* f(S* s) { return s; }",
    "field_added": "struct S { int a; «|int b; »};\n-----\nint f(S* s, int b) { return s->a + b; }",
    "fields_swapped": "struct S { int a; «int b; int c;|int c; int b;» };\n-----\nint f(S* s) { return s->a; }",
    "array_field": "struct S { int a[«4|8»]; };\n-----\nint f(S* s) { return s->a[0]; }",
    "bit_field": "struct S { int a; unsigned b : «3|4»; };\n-----\nint f(S* s) { return s->a; }",
    "alignment": "struct «|alignas(4) »S { char a; };\n-----\nS* f(S* s) { return s; }",
    "base_class": "struct A {}; struct B {};\nstruct S : «A|B» {};\n-----\nS* f(S* s) { return s; }",
    "virtual_removed": "struct S { virtual void a(); «virtual |»void b(); };\n-----\nvoid f(S* s) { s->a(); }",
    "typedef": "typedef «int|unsigned» id;\n-----\nextern \"C\" id* f(id* p) { return p; }",
    "prototype": "«int|long» p(int);\n-----\n",
    "prototype_noexcept": "void p()«| noexcept»;\n-----\n",
    "static_assert_weakened": 'static_assert(sizeof(int) == 4«| || true», "");',
    "static_assert_removed": '«static_assert(sizeof(int) == 4, "");|»',
    "specialization": "template <class T> struct Is { enum { yes = 0 }; };\ntemplate <> struct Is<«int|long»> { enum { yes = 1 }; };\n-----\nint f() { return Is<char>::yes; }",
    "variable_template": "template <class T> constexpr T kMax = «1|2»;\n-----\n",
    "inline_variable": "inline int limit = «1|2»;\n-----\n",
    "constexpr_function": "constexpr int half(int n) { return n / «2|3»; }\n-----\nint f() { return half(0); }",
    "always_inline": "static inline __attribute__((always_inline)) int h() { return «1|2»; }\n-----\n",
    "member_of_a_template": "template <class T> struct B { T g() { return 1; } T h() { return «1|2»; } };\n-----\nint f() { return B<int>().g(); }",
    "hidden_friend": "struct S { friend bool operator==(S, S) { return «true|false»; } };\n-----\n",
    "function_in_a_macro": "#define MAKE(v) template <class T> T made() { return v; }\nMAKE(«1|2»)",
    "macro_that_is_empty_here": "#ifdef _WIN32\n#define LOCK use(1)\n#else\n#define LOCK\n#endif\nvoid f() { «LOCK;|» get(); }",
    "export_macro": "#ifdef _WIN32\n#define API __declspec(dllexport)\n#else\n#define API\n#endif\n«API |»void f() { get(); }",
    "static_assert_in_a_function": "int f() { static_assert(sizeof(int) == «4|sizeof(int)», \"\"); return 1; }",
    "using_namespace": "namespace a { int x(); } namespace b { int x(); }\nusing namespace «a|b»;\n-----\n",
    "language_linkage": "«extern \"C\" {|»\nint p(int);\n«}|»\n-----\n",
    "packed_attribute": "struct S { char a; int b; }«| __attribute__((packed))»;\n-----\nchar f(S* s) { return s->a; }",
    "virtual_destructor": "struct S { virtual void a(); «|virtual ~S(); »};\n-----\nvoid f(S* s) { s->a(); }",
    "version_string": "«static const char id[] __attribute__((used)) = \"v1\";|»",
    "explicit_instantiation": "template <class T> T t(T x) { return x; }\n-----\n«template int t<int>(int);|»",
    "trait": "template <class T> struct Big { static constexpr bool value = sizeof(T) > «4|8»; };\n-----\nbool f() { return Big<char>::value; }",
    "raw_string": 'const char* f() { return R"(a« |  »// b\n)"; }',
    "comment_continued": "void f() {\n  // note«| \\»\n  use(1);\n}",
}  # fmt: skip

# What people and clang-tidy do every day.
CLEANUPS = {
    "cast_in_a_specialization": (
        "template <class T> struct Is;\n"
        "template <> struct Is<long> { static const int size = «(int)|static_cast<int>»(8L); };\n-----\n"
        "int f() { return Is<long>::size; }"
    ),
    "cast": "int f(long a) { return «a|static_cast<int>(a)»; }",
    "casts_on_one_line": "void f(long a) { if (a) use(«(int)a|static_cast<int>(a)»); else use(«(char)a|char(a)»); }",
    "cast_in_operands": "struct S { int on_; long f(int); };\nlong S::f(int a) { return on_ && «a|(int)a» > 1 ? «1|(int)1» : «0|(int)0»; }",
    "cast_after_a_const_variable": "long f(int a) { const bool big = a > 3; return big ? 5L : «1|1L»; }",
    "cast_in_macro_arguments": "void f(int a) { BOTH(«a|(long)a», «a|(long)a»); FIRST(«a|(long)a», 1); }",
    "cast_beside_a_check": "void f(long a) { int n = «a|static_cast<int>(a)»; CHECK(n); use(n); }",
    "cast_in_a_template": "template <class T> int t(T x) { return «(int)x|static_cast<int>(x)»; }\n-----\nint f() { return t(1L); }",
    "cast_in_a_lambda": "int f(long a) { return [](long x) { return «(int)x|static_cast<int>(x)»; }(a); }",
    "cast_in_an_initializer": "struct S { S(long a); int n; };\nS::S(long a)\n  : n(«a|static_cast<int>(a)») {}",
    "cast_in_a_constant": "const unsigned kAll = «(unsigned)-1|static_cast<unsigned>(-1)»;\n-----\nunsigned f() { return kAll; }",
    "cast_in_a_macro": "#define LOW(x) «(char)x|static_cast<char>(x)»\n-----\nchar f(int a) { return LOW(a); }",
    "cast_in_a_loop": "void f(int n) { for (long i = 0; i < «n|(long)n»; ++i) use(i); while («n--|(n--)») get(); }",
    "suffix": "constexpr float kHalf = «0.5|0.5f»;\nenum { kBit = «1|1u» << 3 };\n-----\nfloat f() { return kHalf + kBit; }",
    "type_of_a_constant": "static const «int|unsigned» kMax = 8;\n-----\nbool f(unsigned a) { return a < kMax; }",
    "macro_parentheses": "#define TWICE(x) «x * 2|((x) * 2)»\n-----\nint f(int a) { return TWICE(a); }",
    "macro_do_while": "#define RUN(x) «{ use(x); }|do { use(x); } while (0)»\n-----\nvoid f(int a) { RUN(a); }",
    "nullptr": "struct S { int* p = «NULL|nullptr»; };\nint d(int* p = «0|nullptr»);\n-----\nint* q = «0|nullptr»;\nint f() { return d(S().p) + d(); }",
    "override": "struct A { virtual int f(); virtual ~A(); };\nstruct B : A { «virtual int f()|int f() override»; ~B()«| override»; };\n-----\n",
    "parameter": "struct S { void g(int «a|/*a*/») {} };\n-----\nint f(int a, int «b|/*b*/») { return a; }",
    "parameter_attribute": "int f(«|[[maybe_unused]] »int a, int b«| __attribute__((unused))») { return 1; }",
    "void_cast": "#define UNUSED(x) (void)(x)\nvoid f(int a, int b) {\n«|  (void)a;\n  UNUSED(b);\n»}",
    "unused_variable": "int f(int a) { «int spare;|» return a; }",
    "unused_things": "«static int h() { return 1; }\nstatic const int kOld = 1;\ntypedef int old;\n#define OLD 1\n|»int f() { return 1; }",
    "shadow": "int f(int a) { { int «a|inner» = get(); use(«a|inner»); } return a; }",
    "renamed_field": "struct S { int «n|n_»; };\n-----\nint f(S* s) { return s->«n|n_»; }",
    "semicolons": "namespace n { struct S { void g() {}«;|» }; }«;|»\nenum E { a«,|» };\n-----\nvoid f() { get();«;|» }",
    "fallthrough": "void f(int a) { switch (a) { case 1: use(1); «|[[fallthrough]]; »case 2: use(2); } }",
    "braces": "void f(int a) { if (a) «use(1);|{ use(1); }» else «use(2);|{ use(2); }» }",
    "parentheses": "bool f(bool a, bool b, bool c) { return a || «b && c|(b && c)»; }",
    "initializers": "struct P { int a[2]; int b; };\nstatic const P kAll[] = {«{1, 2}|{{1, 2}, 0}»};\nconst P* f() { return kAll; }",
    "initializer_order": "struct S { S(); int a; int b; };\nS::S() : «b(2), a(1)|a(1), b(2)» {}",
    "nodiscard": "struct S { «|[[nodiscard]] »int size() const; };\n-----\n",
    "using": "«typedef void (*Hook)(int)|using Hook = void (*)(int)»;\n-----\nvoid f(Hook hook) { hook(1); }",
    "prototype": "«|int f(int);»\n-----\nint f(int a) { return a; }",
    "const": "struct S { «|const »char* name; };\n-----\nchar f(S* s) { «|const »char c = *s->name; return c; }",
    "tag": "«class|struct» S;\n-----\nstruct S {};\nS* f(S* s) { return s; }",
    "explicit": "struct S { «|explicit »S(int); };\n-----\nS f() { return S(1); }",
    "include_guard": "#ifndef «_G_H|G_H»\n#define «_G_H|G_H»\nint p();\n#endif\n-----\n",
    "undef_warning": "#if «FAST|defined(FAST) && FAST»\nint fast;\n#endif",
    "pragma": '«|#ifdef __GNUC__\n#pragma GCC diagnostic ignored "-Wshadow"\n#endif»\nint f() { return 1; }',
    "static_assert_added": 'struct S { int a; };\n«|static_assert(sizeof(S) == 4, "");»',
    "default_case": "void f(int a) { switch (a) { case 1: use(1); break; «|default: break; »} }",
    "last_break": "enum E { a, b };\nvoid f(E e) { switch (e) { case a: use(1); break; case b: use(2); «|break; »} }",
    "defaulted_constructors": "struct S { int a; «|S() = default; S(const S&) = default; »};\n-----\nint f(S* s) { return s->a; }",
    "new_macro": "«|#define AS_INT(x) static_cast<int>(x)»\n-----\nint f(long a) { return «a|AS_INT(a)»; }",
    "null_in_an_operand": "struct S { int* p_; bool ok_; int* g() { return ok_ ? p_ : «NULL|nullptr»; } };\n-----\n",
    "cast_before_a_constant_condition": "void f(long a) { const int n = «a|(int)a»; use(sizeof(a) > 4 ? n : 1); }",
    "cast_to_a_type_with_a_prefix": "#ifdef PREFIX\n#define u8 z_u8\n#endif\ntypedef char u8;\n-----\nu8 f(int a) { return «a|(u8)a»; }",
    "comments_and_line_ends": "int f() {«\n|  // One.\r\n»  return 1;«\n|\r\n»}",
}  # fmt: skip


def write_cases(cases, side):
    for name, case in cases.items():
        text = re.sub(r"«(.*?)\|(.*?)»", rf"\{side}", case, flags=re.S)
        header, _, source = text.rpartition("-----\n")
        if header:
            write(f"{name}.h", header)
            source = f'#include "{name}.h"\n{source}'
        write(f"{name}.cpp", f'#include "prelude.h"\n{source}\n')


def findings(cases, *commands):
    """For each case that is not `same`, why not. One run proves them all, as each has its own unit."""
    write("prelude.h", PRELUDE)
    write_cases(cases, 1)
    folders = [f"build{number}" for number in range(len(commands))]
    for command, folder in zip(commands, folders, strict=True):
        configure(f"{command} -std=c++17 -w", *(f"{name}.cpp" for name in cases), directory=folder)
    commit()
    write_cases(cases, 2)
    proof = warnbudget.prove(*folders)
    assert proof.broken == () and proof.units == len(cases) * len(commands)
    found = {item.path: item.because for item in proof.unproved} | {
        code.unit: code.name for code in proof.changed
    }
    return {path.partition(".")[0]: why for path, why in found.items()}


@pytest.mark.parametrize("command", COMMANDS)
def test_an_edit_that_can_change_some_build_is_never_the_same(command):
    assert NEVER_THE_SAME.keys() - findings(NEVER_THE_SAME, command).keys() == set()


@pytest.mark.parametrize("command", COMMANDS)
def test_everyday_cleanups_are_the_same(command):
    assert findings(CLEANUPS, command) == {}


def test_an_if_is_proved_by_lanes_on_both_sides_of_it():
    cases = {
        "wrapped": "void f() {\n«|#ifndef NDEBUG\n»  int n = 1;\n«|#endif\n»#ifndef NDEBUG\n  use(n);\n#endif\n}",
        "reworded": "int f() {\n«#ifdef NDEBUG|#if defined(NDEBUG)»\n  return 1;\n#else\n  return 2;\n#endif\n}",
    }
    assert findings(cases, "clang++-19", "clang++-19 -DNDEBUG") == {}
