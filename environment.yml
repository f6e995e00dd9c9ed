# The private toolchain that ./dev installs: compilers, libraries, linters, and Java for the brokers.
name: lazaret
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - gxx=15.3.0
  - sysroot_linux-64=2.28
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - mold=2.40.4
  - pkg-config=0.29.2
  # Libraries
  - librdkafka=2.14.1
  - simdjson=4.6.11
  - nlohmann_json=3.12.0
  - libboost-devel=1.91.0
  - cli11=2.7.2
  - tomlplusplus=3.3.0
  - fmt=12.1.0
  - libsqlite=3.54.1
  - libpq=18.6
  - libutf8proc=2.11.3
  - cpp-httplib=0.43.2
  - openssl=3.6.5
  - prometheus-cpp=1.3.0
  - jemalloc=5.3.0
  # Tests and benchmarks
  - gtest=1.17.0
  - rapidcheck=2023.4.13
  - postgresql=18.6
  - openjdk=21.0.10
  - maven=3.9.16
  - wrk=4.2.0
  - python=3.12
  - python-confluent-kafka=2.14.0
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - pytest-timeout=2.4.0
  # Linters
  - clang-format=22.1.0
  - clang-tools=22.1.0
  - clang-22=22.1.0
  - ruff=0.16.9
  - mypy=1.20.0
  - shellcheck=0.11.0
