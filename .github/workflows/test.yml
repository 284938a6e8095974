name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, command: bash .ci/run }
          - { os: windows-latest, command: python run.py test }
          - { os: macos-latest, command: python run.py test }
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - name: Give Windows the OpenGL that its runners lack
        if: runner.os == 'Windows'
        uses: pyvista/setup-headless-display-action@v3
      - run: ${{ matrix.command }}
