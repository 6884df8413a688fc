# A warning budget. `warnbudget check LOG` fails when a flag has more sites
# (distinct file:line:column) than it is given here. A flag not listed has 0.
# `warnbudget update LOG` lowers the numbers as warnings are fixed.
version: 2
# When a new compiler adds this much, exit 3 and propose suppressions.
avalanche: {sites: 10, occurrences: 500, action: fail}
configs:
  gcc-12:
    compiler: gcc-12
    units: 2
    flags:
      -Wsign-compare: 1
      -Wunused-parameter: 1
  clang-19:
    compiler: clang-19
    units: 5
    flags:
      -Wsign-compare: 1
      -Wunused-parameter: 2
      -Wunused-variable: 1
  clang-22:
    compiler: clang-22
    units: 5
    flags:
      -Wsign-compare: 1
      -Wunused-parameter: 2
      -Wunused-variable: 1
