package install

import (
	"os"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// This file keeps the marker of an [client.FirstStart] beside our entry, so that our entry alone
// never makes a client take its user for one of an earlier version.

// addMarker plans to create a marker where the client would do so without us.
func (s *step) addMarker() error {
	if found, err := fsutil.Exists(s.realPath); found || err != nil {
		return err
	}
	if _, theirs, err := s.settingsAtFirstStart(); theirs || err != nil {
		return err
	}

	s.recordClients()
	s.Action = Added
	s.Reason = "without it, " + s.uses[0].client.Title + " would allow every shell command"
	s.apply = func() error { return writeFile(s.realPath, nil, publicFileMode) }
	return nil
}

// removeMarker plans to remove a marker that we created. It stays if the user has made
// settings since, which the client would otherwise take for those of an earlier version.
func (s *step) removeMarker() error {
	if len(s.receipt().Clients) == 0 {
		return nil
	}
	_, theirs, err := s.settingsAtFirstStart()
	if err != nil {
		return err
	}
	if theirs || isAbsent(s.realPath) {
		s.forget()
		return nil
	}

	s.Action = Removed
	s.apply = func() error {
		ours, _, err := s.settingsAtFirstStart()
		if err != nil {
			return err
		}
		if ours {
			return message.Refused(codes.FileError, "%s stays until handoff's entry is gone; try again then", s.path)
		}
		return os.Remove(s.realPath)
	}
	return nil
}

// settingsAtFirstStart reports whether the files that a marker's client looks at hold our entry, and
// whether they hold any other setting. One that cannot be parsed does.
func (p *place) settingsAtFirstStart() (ours, theirs bool, err error) {
	c := p.uses[0].client
	for _, folder := range c.FirstStart.Settings {
		file, err := p.setup.placeAt(p.setup.userPath(folder), c).readSettings()
		if err != nil && !file.exists() {
			return false, false, err
		}
		if err != nil {
			theirs = true
			continue
		}

		for key := range file.doc.Table() {
			if key == c.MCP.Key && file.server(c).isAlone() {
				ours = true
			} else if key != "$schema" {
				theirs = true
			}
		}
	}
	return ours, theirs, nil
}

// checkMarker returns an error if our entry is a client's only setting, and the marker is absent.
func (p *place) checkMarker(c client.Client) error {
	if found, err := fsutil.Exists(p.realPath); found || err != nil {
		return err
	}
	if ours, theirs, err := p.settingsAtFirstStart(); err != nil || theirs || !ours {
		return err
	}
	return message.Refused(codes.Outdated,
		"%s will allow every shell command once it starts, as %s is missing; run `%s`",
		c.Title, p.path, p.setup.installCommand(c))
}
