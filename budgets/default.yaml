# A warning budget. `warnbudget check LOG` fails when a flag has more sites
# (distinct file:line:column) than it is given here. A flag not listed has 0.
# `warnbudget update LOG` lowers the numbers as warnings are fixed.
version: 1
compiler: clang-22  # what these numbers were taken with
units: 5  # files compiled by a full build
# When a new compiler adds this much, exit 3 and propose suppressions.
avalanche: {sites: 10, occurrences: 500, action: fail}
flags:
  -Wsign-compare: 1
  -Wunused-parameter: 2
  -Wunused-variable: 1
