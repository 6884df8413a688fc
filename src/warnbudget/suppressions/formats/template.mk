#
# Include this after CC, CXX, CFLAGS and CXXFLAGS are set, or anywhere in a
# Makefile.am. It adds the options that each compiler knows to CFLAGS and CXXFLAGS,
# and a later -Wall does not undo them. Add $(WARNBUDGET_CFLAGS) or
# $(WARNBUDGET_CXXFLAGS) to the end of the compile command yourself if CFLAGS is
# set on make's command line, if a rule does not use CFLAGS, or if gcc is given the
# flag itself later, such as -Wshadow. It needs GNU make 4 or BSD make.

# A step is an option that fails unless the compiler has the flag, and then the
# options to use. % stands for the character that starts a comment.
WARNBUDGET_CLANG_STEPS =
WARNBUDGET_GCC_STEPS =
@STEPS@
# clang applies what follows -Xclang after all other options, such as a -Wall in CPPFLAGS.
WARNBUDGET_PROBE = \
  last=; \
  case `preprocess -dM` in \
    *__clang__*) strict=@CLANG@ steps='$(WARNBUDGET_CLANG_STEPS)';; \
    *__GNUC__*) strict=@GCC@ steps='$(WARNBUDGET_GCC_STEPS)';; \
    *) steps=;; \
  esac; \
  for step in $$steps; do \
    set -- `printf %s "$$step" | tr ',%' ' \043'`; \
    if preprocess $$strict "$$@" >/dev/null; then \
      shift; printf '%s ' "$$@"; last="$$last`printf ' -Xclang %s' "$$@"`"; \
    fi; \
  done; \
  set -- --start-no-unused-arguments $$last --end-no-unused-arguments; \
  if test -n "$$last" && preprocess "$$@" >/dev/null; then printf '%s ' "$$@"; fi; \
  echo

WARNBUDGET_CFLAGS != preprocess() { $(CC) "$$@" -E -x c /dev/null 2>/dev/null; }; $(WARNBUDGET_PROBE)
WARNBUDGET_CXXFLAGS != preprocess() { $(CXX) "$$@" -E -x c++ /dev/null 2>/dev/null; }; $(WARNBUDGET_PROBE)

# Each is on two lines so that automake, which refuses changes to these, passes it on to make.
CFLAGS \
  += $(WARNBUDGET_CFLAGS)
CXXFLAGS \
  += $(WARNBUDGET_CXXFLAGS)
