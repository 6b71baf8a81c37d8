version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - lll
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    lll:
      line-length: 120
      tab-width: 4
    errcheck:
      exclude-functions:
        # A failed write to a terminal or a pipe is caught once, by the writer.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        # Deferred on handles that were only read; written files are closed by hand.
        - (*os.File).Close
        - (*os.Root).Close
        - (io.Closer).Close
        - (io.ReadCloser).Close
    depguard:
      # Imports point one way: down the map in ARCHITECTURE.md.
      rules:
        protocol:
          files: ["**/protocol/**", "!$test"]
          deny:
            - { pkg: github.com/handoff/handoff/pkg, desc: the protocol depends on nothing outside its folder }
            - { pkg: github.com/handoff/handoff/skills, desc: the protocol depends on nothing outside its folder }
            - { pkg: os, desc: the protocol does no I/O }
            - { pkg: net/http, desc: the protocol does no I/O }
        internal:
          files: ["**/pkg/internal/**", "!$test"]
          deny:
            - { pkg: github.com/handoff/handoff/pkg/handoff, desc: parts do not import the library }
            - { pkg: github.com/handoff/handoff/pkg/hook, desc: parts do not import front ends }
            - { pkg: github.com/handoff/handoff/pkg/install, desc: parts do not import front ends }
            - { pkg: github.com/handoff/handoff/pkg/mcpserver, desc: parts do not import front ends }
        below-operations:
          files:
            - "!$test"
            - "**/pkg/internal/catalog/*.go"
            - "**/pkg/internal/checkout/*.go"
            - "**/pkg/internal/drift/*.go"
            - "**/pkg/internal/keyfiles/*.go"
            - "**/pkg/internal/inherit/*.go"
            - "**/pkg/internal/identity/*.go"
            - "**/pkg/internal/render/*.go"
            - "**/pkg/internal/store/*.go"
            - "**/pkg/internal/records/*.go"
            - "**/pkg/internal/workspace/*.go"
            - "**/pkg/internal/work/*.go"
            - "**/pkg/internal/patch/*.go"
            - "**/pkg/internal/git/*.go"
            - "**/pkg/internal/travel/*.go"
            - "**/pkg/internal/transcript/*.go"
            - "**/pkg/internal/digest/*.go"
            - "**/pkg/internal/checks/*.go"
            - "**/pkg/internal/shell/*.go"
            - "**/pkg/internal/spelling/*.go"
            - "**/pkg/internal/notes/*.go"
            - "**/pkg/internal/database/*.go"
            - "**/pkg/internal/passoff/*.go"
            - "**/pkg/internal/agent/*.go"
            - "**/pkg/internal/settings/*.go"
            - "**/pkg/internal/problem/*.go"
            - "**/pkg/internal/prose/*.go"
            - "**/pkg/internal/secrets/*.go"
            - "**/pkg/internal/durable/*.go"
            - "**/pkg/internal/parallel/*.go"
          deny:
            - { pkg: github.com/handoff/handoff/pkg/internal/compose, desc: it is an operation }
            - { pkg: github.com/handoff/handoff/pkg/internal/compare, desc: it is an operation }
            - { pkg: github.com/handoff/handoff/pkg/internal/restore, desc: it is an operation }
            - { pkg: github.com/handoff/handoff/pkg/internal/verify, desc: it is an operation }
            - { pkg: github.com/handoff/handoff/pkg/internal/transfer, desc: it is an operation }
            - { pkg: github.com/handoff/handoff/pkg/internal/conversation, desc: it is an operation }
            - { pkg: github.com/handoff/handoff/pkg/internal/session, desc: it is an operation }
        below-models:
          files:
            - "!$test"
            - "**/pkg/internal/inherit/*.go"
            - "**/pkg/internal/render/*.go"
            - "**/pkg/internal/store/*.go"
            - "**/pkg/internal/records/*.go"
            - "**/pkg/internal/workspace/*.go"
            - "**/pkg/internal/work/*.go"
            - "**/pkg/internal/patch/*.go"
            - "**/pkg/internal/git/*.go"
            - "**/pkg/internal/travel/*.go"
            - "**/pkg/internal/transcript/*.go"
            - "**/pkg/internal/digest/*.go"
            - "**/pkg/internal/checks/*.go"
            - "**/pkg/internal/shell/*.go"
            - "**/pkg/internal/spelling/*.go"
            - "**/pkg/internal/notes/*.go"
            - "**/pkg/internal/database/*.go"
            - "**/pkg/internal/passoff/*.go"
            - "**/pkg/internal/agent/*.go"
            - "**/pkg/internal/settings/*.go"
            - "**/pkg/internal/problem/*.go"
            - "**/pkg/internal/prose/*.go"
            - "**/pkg/internal/secrets/*.go"
            - "**/pkg/internal/durable/*.go"
            - "**/pkg/internal/parallel/*.go"
          deny:
            - { pkg: github.com/handoff/handoff/pkg/internal/catalog, desc: it is a model }
            - { pkg: github.com/handoff/handoff/pkg/internal/checkout, desc: it is a model }
            - { pkg: github.com/handoff/handoff/pkg/internal/drift, desc: it is a model }
            - { pkg: github.com/handoff/handoff/pkg/internal/keyfiles, desc: it is a model }
            - { pkg: github.com/handoff/handoff/pkg/internal/identity, desc: it is a model }
        library:
          files: ["**/pkg/handoff/*.go", "!$test"]
          deny:
            - { pkg: github.com/handoff/handoff/pkg/hook, desc: the library does not import front ends }
            - { pkg: github.com/handoff/handoff/pkg/install, desc: the library does not import front ends }
            - { pkg: github.com/handoff/handoff/pkg/mcpserver, desc: the library does not import front ends }
            - { pkg: github.com/urfave/cli, desc: flags belong to cmd/handoff }
            - { pkg: github.com/modelcontextprotocol, desc: MCP belongs to pkg/mcpserver }
        processes:
          files:
            - $all
            - "!$test"
            - "!**/pkg/internal/git/*.go"
            - "!**/pkg/internal/agent/launch*.go"
            - "!**/pkg/install/probe.go"
            - "!**/pkg/internal/testenv/*.go"
          deny:
            - { pkg: os/exec, desc: "only git and the clients are run, each from one place" }
  exclusions:
    rules:
      - { path: _test\.go, linters: [noctx, unparam] }
      # These hold words of other languages.
      - { path: vocabulary_(languages|telling)\.go, linters: [misspell] }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
