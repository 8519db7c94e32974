# The compilers and systems that .ci/run can only emulate or cannot reach.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 25
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: linux-x64, runner: ubuntu-24.04}
          - {name: linux-arm64, runner: ubuntu-24.04-arm}
          - {name: windows-msvc, runner: windows-2022, options: -DSLUICE_USE_CRITERION=OFF}
          - {name: windows-msvc-dll, runner: windows-2022, options: -DBUILD_SHARED_LIBS=ON}
          - name: windows-clang-cl
            runner: windows-2022
            options: -T ClangCL -DSLUICE_USE_CRITERION=OFF
          - name: macos-universal
            runner: macos-14
            options: "'-DCMAKE_OSX_ARCHITECTURES=arm64;x86_64' -DSLUICE_USE_CRITERION=OFF"
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - if: runner.os == 'Linux'
        run: ./dev install libcglm-dev libstb-dev libcjson-dev libcriterion-dev
      - run: cmake -S . -B build -DCMAKE_BUILD_TYPE=Release ${{ matrix.options }}
      - run: cmake --build build --config Release --parallel 4
      - run: ctest --test-dir build -C Release --parallel 4 --output-on-failure --no-tests=error
      - name: Hash the scenes
        run: |
          program=$(find build -type f \( -name sluice-scene-hash -o -name sluice-scene-hash.exe \))
          "$program" | tr -d '\r' >${{ matrix.name }}.hashes
          test -s ${{ matrix.name }}.hashes
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: ${{ matrix.name }}.hashes

  same-bits:
    needs: test
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: diff --from-file=linux-x64.hashes ./*.hashes
