name: handoff verify
description: >-
  Checks the snapshots that a repository commits. Used at a release's tag, it takes that release's binary and checks
  its checksum. Used at any other ref, or if the release has no binary for the runner, it builds its own source.

inputs:
  args:
    description: The arguments of `handoff verify`. They are split at white space, and no shell reads them.
    default: --require --format github
  working-directory:
    description: The folder of the project to check.
    default: .

runs:
  using: composite
  steps:
    - id: download
      shell: bash
      env:
        RELEASES: https://github.com/handoff/handoff/releases/download
        REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/step" download

    - id: cache
      if: steps.download.outputs.source-key
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/handoff-action
        key: ${{ steps.download.outputs.source-key }}

    # A job that has a Go keeps it for its later steps.
    - if: steps.download.outputs.lacks-go && steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false

    - id: build
      if: steps.download.outputs.source-key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/step" build

    # The binary is saved now, since a job whose check fails saves nothing at its end.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/handoff-action
        key: ${{ steps.download.outputs.source-key }}

    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/step" verify
