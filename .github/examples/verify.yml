# Copy this to .github/workflows/ in a repository that commits its snapshots.
name: handoff
on: [push, pull_request]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: handoff/handoff/.github/actions/verify@v0.3.0
