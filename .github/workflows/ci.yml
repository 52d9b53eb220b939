name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      REVIEWTUI_REQUIRE_CLIENTS: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: "22"
      - name: Install the tools that the tests drive
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap tmux zsh fish git-lfs
          # Both our sandbox and Codex's need user namespaces, which Ubuntu restricts.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install the tools that the tests drive
        if: runner.os == 'macOS'
        run: brew install tmux fish git-lfs
      - run: scripts/install
      - run: .venv/bin/ruff check && .venv/bin/ruff format --check
      - run: .venv/bin/mypy && .venv/bin/lint-imports
      - run: scripts/test
      - run: scripts/check-install

  smoke:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        arguments: ["3.15", "3.11 --lowest"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    env:
      UV_MANAGED_PYTHON: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
      - run: scripts/smoke ${{ matrix.arguments }}
