version: 2
ignore: ["third_party/**"]
avalanche: {sites: 12, occurrences: 600, action: propose}
suppress:
  -Wlifetime-safety-intra-tu-suggestions: {reason: LLVM 23, expires: 2027-06-01}
configs:
  # What we ship.
  rocm-7:
    compiler: clang-23
    bumped_from: clang-22
    units: 352
    flags:
      -Wnrvo: 19  # tile loaders
      -Wpass-failed:
        max: 4
        targets: {gfx90a: 3, gfx1100: 1}
      -Wsign-compare:
        paths:
          "**": 12
          "include/**": 0
        off_in: 2
        reason: index types
        expires: 2027-03-01
    compiler_flags: {of: clang-23, base: clang-23, added: [-Wfrom-trunk]}
  gcc-debug:
    compiler: gcc-12
    units: 120
    units_exact: true
    flags: {-Wreorder: 7}
  cuda:
    compiler: nvcc
    flags:
      "#177-D": 3
      C4996: 1
