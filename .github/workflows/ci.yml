name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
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
        # Later Ubuntu runners deny a downloaded Chromium its sandbox.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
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

  release:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install "maturin>=1.8,<2"
      - run: python scripts/release.py
      - run: maturin build --release --out target/dist
      - uses: actions/upload-artifact@v4
        with:
          name: porthole-${{ runner.os }}
          path: target/dist/*
