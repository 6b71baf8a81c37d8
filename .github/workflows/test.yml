name: test
on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes git-crypt zsh fish strace && .ci/run
      - if: runner.os == 'macOS'
        run: brew install git-crypt
      - if: runner.os != 'Linux'
        run: go test -timeout 50m ./...
