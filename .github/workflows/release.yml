# Builds and tries each platform's packages, and keeps them as artifacts. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  packages:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-26, macos-26-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install "maturin[zig]>=1.8,<2"
      # Zig links against glibc 2.17, and maturin fails if the binary needs a later one.
      - if: runner.os == 'Linux'
        run: |
          python scripts/release.py --zig --compatibility manylinux2014
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # On Windows, .cargo/config.toml links the C runtime statically.
      - if: runner.os != 'Linux'
        run: python scripts/release.py
      - run: python scripts/check_release.py
      - uses: actions/upload-artifact@v7
        with:
          name: porthole-${{ runner.os }}-${{ runner.arch }}
          path: target/dist/*
          if-no-files-found: error

  registry-entry:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v6
      - run: pipx run check-jsonschema --schemafile "$(jq -r '.["$schema"]' server.json)" server.json
