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
    govet:
      settings:
        printf:
          funcs: [Advicef]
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
      # Imports point one way: down the tree in ARCHITECTURE.md.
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
        below-transfer:
          files: ["!$test", "**/pkg/internal/render/**", "**/pkg/internal/store/**"]
          deny:
            - { pkg: github.com/handoff/handoff/pkg/internal/transfer, desc: it is above them }
        workspace:
          files: ["!$test", "**/pkg/internal/workspace/**"]
          deny:
            - { pkg: github.com/handoff/handoff/pkg/internal/transfer, desc: it is above the workspace }
            - { pkg: github.com/handoff/handoff/pkg/internal/render, desc: it is above the workspace }
            - { pkg: github.com/handoff/handoff/pkg/internal/store, desc: it is above the workspace }
        client:
          files: ["!$test", "**/pkg/internal/client/**"]
          deny:
            - { pkg: github.com/handoff/handoff/pkg/internal/transfer, desc: it is above the clients }
            - { pkg: github.com/handoff/handoff/pkg/internal/workspace, desc: it is above the clients }
        plumbing:
          files: ["!$test", "**/pkg/internal/{git,secrets,message,fsutil,lists}/**"]
          deny:
            - { pkg: github.com/handoff/handoff/pkg/internal/transfer, desc: plumbing knows nothing of handoffs }
            - { pkg: github.com/handoff/handoff/pkg/internal/render, desc: plumbing knows nothing of handoffs }
            - { pkg: github.com/handoff/handoff/pkg/internal/store, desc: plumbing knows nothing of handoffs }
            - { pkg: github.com/handoff/handoff/pkg/internal/workspace, desc: plumbing knows nothing of handoffs }
            - { pkg: github.com/handoff/handoff/pkg/internal/client, desc: plumbing knows nothing of handoffs }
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
            - "!**/pkg/internal/client/launch*.go"
            - "!**/pkg/install/probe.go"
            - "!**/pkg/install/program.go" # only searches PATH
            - "!**/pkg/internal/message/program.go" # the same
            - "!**/cmd/handoff/amend.go"
            - "!**/pkg/internal/testing/testenv/*.go"
          deny:
            - { pkg: os/exec, desc: "only git, the clients and the editor are run, each from one place" }
  exclusions:
    rules:
      - { path: _test\.go, linters: [noctx, unparam] }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
