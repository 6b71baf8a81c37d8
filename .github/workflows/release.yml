# Publishes a tag. It needs two secrets: TAP_GITHUB_TOKEN, which may write to the repositories homebrew-tap and
# scoop-bucket, and NPM_TOKEN, which may publish in the scope @handoff.
name: release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  github:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Check the tag
        run: .ci/version "${GITHUB_REF_NAME#v}"
      - name: Build and try the packages
        run: |
          .ci/package
          HANDOFF_TEST_DIST=$PWD/dist go test -count=1 ./pkg/internal/testing/ship
      - name: Publish the release, the cask and the Scoop manifest
        env:
          GITHUB_TOKEN: ${{ github.token }}
          TAP_GITHUB_TOKEN: ${{ secrets.TAP_GITHUB_TOKEN }}
        run: .ci/package release
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: dist/npm
          if-no-files-found: error

  # This is a job of its own, so that it can be run again without a second release on GitHub.
  npm:
    needs: github
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v5
        with:
          name: npm
      - name: Publish the platforms' packages, and then the launcher that needs them
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#*:}:_authToken" "\${NPM_TOKEN}"
          version=${GITHUB_REF_NAME#v}
          for tarball in ./*-handoff-*-"$version".tgz ./*-handoff-"$version".tgz; do
            name=$(tar -xOzf "$tarball" package/package.json | jq -r .name)
            # npm refuses a version that an earlier try has published.
            [[ $(npm view "$name@$version" version 2>/dev/null) ]] || npm publish "$tarball"
          done
