package install

import (
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
)

// extensionSource runs the hooks in pi. It is placed as a skill is, in a stamped folder.
//
//go:embed pi.js
var extensionSource string

const extensionName = "index.js"

// extension returns the files of a client's extension. installed are those that are there now.
func (s *setup) extension(c client.Client, installed skillFiles) skillFiles {
	// Strings always encode.
	program, _ := json.Marshal(s.command())
	flags, _ := json.Marshal("--client " + c.Name + s.autoFor(c, installed[extensionName]))
	fill := strings.NewReplacer("PROGRAM", string(program), "FLAGS", string(flags), "\r\n", "\n")
	return skillFiles{extensionName: fill.Replace(extensionSource)}
}
