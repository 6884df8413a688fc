version: 2
generate:  # kept up to date
  - {path: cmake/suppressions.cmake, format: cmake, demote_budgeted: true}
  # For the Makefile.
  - path: mk/quiet.mk
    format: make
configs:
  rocm-debug:
    build: build/debug  # from the root
    executable: clang++-23
    env: {HIP_CLANG_PATH: /opt/rocm-7.1/llvm/bin}
    compiler: clang-23
    compiler_version: "23.1.3"
    gpu_targets: [gfx90a, gfx1100]
    units: 352
    flags: {-Wnrvo: 19}
