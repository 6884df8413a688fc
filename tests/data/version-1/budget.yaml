version: 1
compiler: clang-23
bumped_from: clang-22
units: 352
ignore: ["third_party/**", "!third_party/ours/**"]
avalanche: {sites: 12, occurrences: 600, action: propose}
flags:
  -Wnrvo: 19
  unflagged: 1
  shadow:
    max: 40
    reason: legacy kernels, being renamed
    expires: 2027-03-01
  -Wsign-compare:
    paths:
      "**": 12
      "include/**": 0
suppress:
  -Wunused-value:
    reason: generated code
    expires: 2027-06-01
    mode: silence
    children: {-Wunused-result: keep, -Wunused-comparison: warn}
  -Wlifetime-safety-intra-tu-suggestions:
    paths: ["include/**"]
    spellings: ["include/ck/../a.hpp"]
  -Wpadded:
    mode: demote
compiler_flags:
  of: clang-23
  base: clang-23
  added: [-Wfrom-trunk]
  removed: [-Wattribute-alias]
