package digest

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/shell"
	"github.com/handoff/handoff/pkg/internal/transcript"
	"github.com/handoff/handoff/protocol"
)

const (
	// maxPickups bounds [Digest.Pickups]. Beyond it, later ids are ignored.
	maxPickups = 8
	// loadToolSuffix ends the name of the MCP tool that delivers a handoff.
	loadToolSuffix = "off_load"
)

// snapshotID matches the id of a snapshot, such as 260102-0304-parser.
var snapshotID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b\d{6}-\d{4}-[\pL\pM\pN_-]+`)
})

// findPickup looks for a snapshot that a command or another tool gave to the
// agent before its first edit. One that handoff itself delivered is the likeliest.
func (d *Digest) findPickup(e transcript.Event, commands []shell.Command) {
	if d.HasEdits() || e.BySubagent || e.Outcome == transcript.Failed {
		return
	}

	callsLoadTool := e.Kind == transcript.Call && strings.Contains(e.Text, loadToolSuffix)
	if callsLoadTool || runsHandoff(commands, "pickup") {
		d.addPickup(0, e.Text+"\n"+e.Output)
		return
	}

	// An agent that has neither the command nor the tool reads the file.
	if d.askedForPickup && namesSnapshotFile(e.Text) {
		d.addPickup(len(d.Pickups), e.Text+"\n"+e.Output)
	}
}

func namesSnapshotFile(text string) bool {
	return strings.Contains(text, ".md") && strings.Contains(filepath.ToSlash(text), protocol.StoreDir)
}

// addPickup inserts the first snapshot id in text, if there is one, at an index of Pickups.
func (d *Digest) addPickup(index int, text string) {
	id := snapshotID().FindString(text)
	if id == "" || len(id) > maxPath || len(d.Pickups) == maxPickups {
		return
	}
	d.Pickups = slices.Insert(d.Pickups, index, strings.Clone(id))
}
