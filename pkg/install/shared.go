package install

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
)

// keepIfShared plans to keep a place that clients outside this uninstall still
// use, and reports whether there are any. The receipt then stops naming the
// clients that are leaving.
func (j *job) keepIfShared(p *place) bool {
	r := j.receipts.of(p)
	leaving := p.clients()
	isLeaving := func(name string) bool { return slices.Contains(leaving, name) }

	var staying []string
	for _, c := range client.All() {
		if isLeaving(c.Name) {
			continue
		}
		// A clone comes with no receipts, so a client's own settings are evidence too.
		if slices.Contains(r.Clients, c.Name) || j.stillUses(c, p) {
			staying = append(staying, c.Title)
		}
	}
	if len(staying) == 0 {
		return false
	}

	r.Clients = slices.DeleteFunc(r.Clients, isLeaving)
	j.addStep(p, Change{Action: Kept, Reason: "still used by " + strings.Join(staying, ", ")}, nil)
	return true
}

// stillUses reports whether a client outside this job reads the shared place
// and is set up, going by a settings file of its own that this job leaves alone.
func (j *job) stillUses(c client.Client, shared *place) bool {
	own := j.places(c)
	if findPlace(own, shared.realPath) == nil {
		return false
	}

	leaving := j.places(j.clients...)
	for _, p := range own {
		owners := j.receipts.of(p).Clients
		installedForOthers := len(owners) > 0 && !slices.Contains(owners, c.Name)
		if p.isSkill() || p.isMarker() || installedForOthers || findPlace(leaving, p.realPath) != nil {
			continue
		}
		if j.mayBeInstalled(p) {
			return true
		}
	}
	return false
}

// mayBeInstalled reports whether a settings file holds anything of ours, or cannot be shown not to.
func (j *job) mayBeInstalled(p *place) bool {
	file, err := readSettings(p)
	if err != nil {
		return j.mayHoldOurEntries(p, file, err)
	}
	return len(j.installedUses(file.doc, p)) > 0
}
