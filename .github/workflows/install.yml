# Checked with actionlint, but never yet run on GitHub.
name: Smoke-test the install

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  install:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: python -m pip install --constraint requirements.lock . pytest
      - run: retailcausal --help
      - name: Run one chapter of each part
        shell: bash
        run: |
          python scripts/preview.py study
          python scripts/preview.py bayesian_network
          python scripts/preview.py own_data
      - name: Build a small book
        run: python -m pytest -q tests/publishing
