"""Which flags point at likely bugs, and which are only noise. We never suggest silencing a likely bug."""

from warnbudget.support.lazy_regex import lazy_regex

# clang keeps adding flags, so this goes by the words in a flag's name. That also covers a nightly's flags.
_BUG_WORDS = lazy_regex(
    r"use-after|dangling|return-stack|return-local|invalidation|lifetimebound-violation|noescape"
    r"|uninitialized|null-dereference|nonnull|null-pointer-(?:arithmetic|subtraction)"
    r"|array-bounds|bounds$|overflow|overread|out-of-range|out-of-bounds|fortify|zero-length-bounds"
    r"|free-nonheap|mismatched-(?:new-delete|dealloc)|delete-(?:incomplete|(?:abstract-)?non-)|alloc-size"
    r"|memaccess|memcall|memset|memsize|sizeof-(?:array|pointer)|strncat|strlcpy|restrict$"
    r"|div(?:ision)?-by-zero|shift-(?:count|negative)|infinite-recursion|unsequenced|sequence-point"
    r"|self-(?:assign|move)|return-(?:type|mismatch)$|tautological-(?:bitwise|overlap|pointer|undefined)"
    r"|undefined-(?:bool|inline|internal|arm)|incompatible-(?:function-)?pointer-types$|int-conversion"
    r"|implicit-function-declaration|format(?:-security|-insufficient-args|-invalid-specifier)?$"
    r"|varargs$|thread-safety|odr$|lto-type-mismatch|string-compare|string-plus-int|switch-bool"
    r"|exceptions$|invalid-noreturn|call-to-pure-virtual|misleading-indentation|empty-body"
    r"|^-W(?:experimental-)?lifetime-safety(?:-permissive|-strict|-all)?$"
)
# These have one of those words, and are about annotations or style.
_NOT_BUGS = lazy_regex(
    r"suggestions|suggest-|missing-|thread-safety-negative|strict-overflow|implicit-(?!func)"
    r"|overflow-behavior|dangling-else|-void-return"
)


def is_likely_bug(flag: str) -> bool:
    """True for -Wlifetime-safety-use-after-free, and False for -Wlifetime-safety-intra-tu-suggestions."""
    return _BUG_WORDS.search(flag) is not None and not _NOT_BUGS.search(flag)
