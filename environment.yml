# The pinned environment that ./lab makes in .lab/env.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Library and tools
  - gxx=16.2
  - cmake=4.4
  - ninja=1
  - pkg-config
  - libhwy=1.4.0
  - libabseil=20260526
  - xxhash=0.8.3
  - benchmark=1.9.5
  - libboost-headers=1.91
  - cli11=2
  - tomlplusplus=3
  - nlohmann_json=3
  - zlib=1
  # Reports
  - python=3.11
  - matplotlib-base=3
  - pandas
  - jinja2=3
  # Tests and checks
  - gtest=1.18
  - pytest
  - pyarrow-core
  - python-duckdb
  - distributed
  - clang-format=22
  - clang-tools=22
  - clang-22  # For the fuzzers, and the built-in headers that clang-tidy needs.
  - ruff=0.16
  - mypy=2.3
  - pandas-stubs
  # Peers
  - libparquet=25
