name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-26, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Let Chromium's sandbox use user namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - if: runner.os != 'Windows'
        run: scripts/test
      - if: runner.os == 'Windows'
        env:
          RUST_TEST_THREADS: 2
        run: |
          choco install --no-progress -y tesseract
          export PATH="$PATH:/c/Program Files/Tesseract-OCR"
          npm ci
          npm ci --prefix fixtures/widgets
          cargo test --locked --no-run
          target/debug/porthole install --driver-only --packs accessibility
          cargo test --locked
