# Copy this to .github/workflows/ in a repository that commits its snapshots.
# Fill in SOURCE below. A repository variable would not reach a pull request from a fork.
name: handoff
on: [push, pull_request]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Install handoff
        env:
          SOURCE: "" # the git URL of handoff's source
        run: |
          git clone --depth 1 -- "${SOURCE:?fill in SOURCE in this workflow}" "$RUNNER_TEMP/handoff"
          go install -C "$RUNNER_TEMP/handoff" ./cmd/handoff
      - run: handoff verify --require --format github
