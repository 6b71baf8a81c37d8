- id: handoff-verify
  name: handoff verify
  description: Check staged handoff snapshots against the format, and for secrets.
  language: golang
  entry: handoff verify
  files: (^|/)\.agent/handoff/[^/]+\.md$
  require_serial: true
