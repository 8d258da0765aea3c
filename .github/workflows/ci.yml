name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # Linters and every test, the end-to-end ones on headful Chromium and Firefox as Debian packages them.
  debian:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      image: rust:1-trixie
      options: --init --shm-size 2g
    steps:
      - uses: actions/checkout@v4
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  # The end-to-end tests need X11, so each system runs the unit tests, and the demo from its release archive.
  release:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: cargo test --locked --lib
      - run: scripts/release
      - name: Run the demo from the archive
        run: |
          cd "$(mktemp -d)"
          cat "$GITHUB_WORKSPACE"/dist/*.tar.gz | tar xzf - --strip-components 1
          ./tabvalet demo --headless --browser chrome
          ./tabvalet demo --headless --browser firefox
      - uses: actions/upload-artifact@v4
        with:
          name: tabvalet-${{ matrix.os }}
          path: dist/
