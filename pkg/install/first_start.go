package install

import (
	"os"
	"slices"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/protocol/codes"
)

// This file keeps the marker of an [client.FirstStart] beside our entry, so that our entry alone
// never makes a client take its user for one of an earlier version.

// planMarker plans to remove a marker, or to create one where the client would do so without us.
func (j *job) planMarker(p *place) error {
	c := p.uses[0].client
	if j.uninstalling {
		return j.planMarkerRemoval(p, c)
	}

	if found, err := exists(p.realPath); found || err != nil {
		return err
	}
	if _, theirs, err := j.settingsAtFirstStart(c); theirs || err != nil {
		return err
	}

	j.receipts.of(p).addClients(p)
	change := Change{Action: Added, Reason: "without it, " + c.Title + " would allow every shell command"}
	j.addStep(p, change, func() error { return writeFile(p.realPath, nil, publicFileMode) })
	return nil
}

// planMarkerRemoval plans to remove a marker that we created. It stays if the user has made
// settings since, which the client would otherwise take for those of an earlier version.
func (j *job) planMarkerRemoval(p *place, c client.Client) error {
	if len(j.receipts.of(p).Clients) == 0 {
		return nil
	}
	_, theirs, err := j.settingsAtFirstStart(c)
	if err != nil {
		return err
	}
	if theirs || isAbsent(p.realPath) {
		j.receipts.forget(p)
		return nil
	}

	j.addStep(p, Change{Action: Removed}, func() error {
		ours, _, err := j.settingsAtFirstStart(c)
		if err != nil {
			return err
		}
		if ours {
			return placeErrorf(codes.FileError, "%s stays until handoff's entry is gone; try again then", p.path)
		}
		return os.Remove(p.realPath)
	})
	return nil
}

// settingsAtFirstStart reports whether the files that a client looks at hold our entry, and whether
// they hold any other setting. One that cannot be parsed does.
func (j *job) settingsAtFirstStart(c client.Client) (ours, theirs bool, err error) {
	for _, folder := range c.FirstStart.Settings {
		path := j.userPath(folder)
		file, err := readSettings(&place{path: path, realPath: resolve(path)})
		if err != nil {
			if !file.exists() {
				return false, false, err
			}
			theirs = true
			continue
		}

		hasOurs := j.holdsOnlyOurServer(file.doc, c)
		ours = ours || hasOurs
		theirs = theirs || slices.ContainsFunc(file.doc.Keys(), func(key string) bool {
			return key != "$schema" && (key != c.MCP.Key || !hasOurs)
		})
	}
	return ours, theirs, nil
}

// checkMarker returns an error if our entry is a client's only setting, and the marker is absent.
func (j *job) checkMarker(p *place, c client.Client) error {
	if found, err := exists(p.realPath); found || err != nil {
		return err
	}
	ours, theirs, err := j.settingsAtFirstStart(c)
	if err != nil || theirs || !ours {
		return err
	}
	return placeErrorf(codes.Outdated, "%s will allow every shell command once it starts, as %s is missing; run `%s`",
		c.Title, p.path, j.installCommand(c))
}
