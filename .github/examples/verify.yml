# Copy this to .github/workflows/ in a repository that commits its snapshots.
# Set the repository variable HANDOFF_SOURCE to the git URL of handoff's source.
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
          SOURCE: ${{ vars.HANDOFF_SOURCE }}
        run: |
          git clone --depth 1 -- "${SOURCE:?set the repository variable HANDOFF_SOURCE}" "$RUNNER_TEMP/handoff"
          go install -C "$RUNNER_TEMP/handoff" ./cmd/handoff
      - run: handoff verify --require --format github
