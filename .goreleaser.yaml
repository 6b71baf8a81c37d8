# .ci/package runs this, and sets HANDOFF_VERSION.
version: 2
project_name: handoff

before:
  hooks:
    - .ci/version {{ .Version }}

snapshot:
  version_template: "{{ .Env.HANDOFF_VERSION }}"

builds:
  - main: ./cmd/handoff
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    # The tag leaves out urfave/cli's man page writer, which costs start-up time.
    tags: [urfave_cli_no_docs]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  # The action in .github/actions/verify relies on these names.
  - name_template: handoff_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files: [LICENSE, README.md, CHANGELOG.md, cmd/handoff/docs]

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  github: { owner: handoff, name: handoff }

homebrew_casks:
  - description: &description Move a coding task from one AI agent to the next
    homepage: &homepage https://github.com/handoff/handoff
    url:
      # The default has the newest tag, which a build between releases would get wrong.
      template: &url https://github.com/handoff/handoff/releases/download/v{{ .Version }}/{{ .ArtifactName }}
    repository:
      owner: handoff
      name: homebrew-tap
      token: "{{ .Env.TAP_GITHUB_TOKEN }}"
    hooks:
      post:
        # The binary is not notarized, so macOS would refuse to run it.
        install: |
          if OS.mac?
            system_command "/usr/bin/xattr", args: ["-dr", "com.apple.quarantine", "#{staged_path}/handoff"]
          end

scoops:
  - description: *description
    homepage: *homepage
    license: MIT
    url_template: *url
    repository:
      owner: handoff
      name: scoop-bucket
      token: "{{ .Env.TAP_GITHUB_TOKEN }}"
