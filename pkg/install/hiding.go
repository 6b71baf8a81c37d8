package install

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/handoff/handoff/pkg/install/internal/settings"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// hiding says that a file or folder of ours keeps a client from reading one of the user's, or
// would if we created it.
type hiding struct {
	client client.Client
	// cover is ours, and hidden is the user's.
	cover, hidden string
	// owner is that of cover, and never [theirs].
	owner ownership
}

// findHiding returns what the place, or a folder around it, hides from any client. It returns nil if
// that is nothing. A client need not be in the run, as one client's file may hide another's.
func (p *place) findHiding() (*hiding, error) {
	for _, c := range client.All() {
		for _, choice := range c.Choices {
			for _, u := range p.uses {
				if h, err := p.setup.hidingIn(c, choice, u.path); h != nil || err != nil {
					return h, err
				}
			}
		}
	}
	return nil, nil
}

// hidingIn is [place.findHiding] for one choice, and one of the place's names.
func (s *setup) hidingIn(c client.Client, choice client.Choice, path string) (*hiding, error) {
	entries := s.entriesOf(choice)
	own, _ := findHolder(entries, path)
	if own < 0 {
		return nil, nil
	}

	entries = append(entries, s.entriesAbove(choice)...)
	rival, err := findRival(entries, own)
	if err != nil || rival < own {
		return nil, err
	}
	owner, err := s.ownerOf(c, entries[own])
	if err != nil || owner == theirs {
		return nil, err
	}
	return &hiding{client: c, cover: entries[own], hidden: entries[rival], owner: owner}, nil
}

// report returns the error for a cover that exists. installCommand mends one that is only ours.
func (h hiding) report(installCommand string) error {
	remedy := "handoff created it, and `" + installCommand + "` takes it away"
	if h.owner == mixed {
		remedy = "it holds more than handoff's entries, so merge the two by hand and delete one"
	}
	return message.Refused(codes.SettingsHidden, "%s hides %s from %s; %s", h.cover, h.hidden, h.client.Title, remedy)
}

// unhide plans to remove a place that is only ours, and reports the uses that have no other.
func (s *step) unhide(h hiding) error {
	homeless := &place{path: h.cover, uses: usesToInstall(s.uses, nil)}
	if len(homeless.uses) > 0 {
		s.problems = append(s.problems, homeless.problem(severityError, message.Refused(codes.SettingsHidden,
			"handoff is not set up in %s, which would hide %s from %s; "+
				"move what that holds to %[1]s and try again, or use --scope user",
			h.cover, h.hidden, h.client.Title)))
	}
	if isAbsent(s.realPath) {
		return nil
	}
	if err := s.checkInsideProject(); err != nil {
		return err
	}

	s.Change = Change{Action: Removed, Reason: fmt.Sprintf("it hid %s from %s", h.hidden, h.client.Title)}
	for _, c := range client.All() {
		if s.receipt().names(c) && !s.isUsedBy(c.Name) {
			s.Reason += ", and " + c.Title + " loses the server with it"
		}
	}
	if s.isSkill() {
		s.apply = func() error { return removeAtOnce(s.realPath) }
		return nil
	}

	file, err := s.readSettings()
	if err != nil {
		return err
	}
	if _, unedited := s.receipt().originalOf(file.data); !unedited {
		s.planBackup() // The user may have added to our entry.
	}
	s.planContent(file, nil, false)
	return nil
}

// hidingProblems returns the problem, if there is one, with a client's place that hides the user's settings now.
func (p *place) hidingProblems(c client.Client) []Problem {
	if isAbsent(p.realPath) {
		return nil
	}
	h, err := p.findHiding()
	if err != nil {
		return []Problem{p.problem(severityError, err)}
	}
	if h == nil {
		return nil
	}

	// The client whose settings are hidden may keep its entry, in those.
	if p.receipt().names(h.client) {
		c = h.client
	}
	cover := &place{path: h.cover, uses: p.uses}
	return []Problem{cover.problem(severityError, h.report(p.setup.installCommand(c)))}
}

// A bare server is one at the top of a file, outside any table of servers. A client with
// [client.MCP.KeyOptional] reads those only while the file has no such table, so a table hides them.

func hasBareServers(doc *settings.Doc) bool {
	for key := range doc.Table() {
		if doc.Has(key, "command") || doc.Has(key, "url") {
			return true
		}
	}
	return false
}

// bareReader returns the use of a client, in the run or not, that would read the file's bare
// servers if it were not for a table that we added and that holds only our entry.
func (f settingsFile) bareReader() (use, bool) {
	for _, c := range client.All() {
		if !c.MCP.KeyOptional || f.setup.Scope != Project || !hasBareServers(f.doc) {
			continue
		}
		own := findPlace(f.setup.places(c), f.realPath)
		hadTable := bytes.Contains(f.receipt().Original, []byte(c.MCP.Key))
		tableIsOurs := f.server(c).isAlone() && !hadTable
		if own != nil && (!f.doc.Has(c.MCP.Key) || tableIsOurs) {
			return own.uses[0], true
		}
	}
	return use{}, false
}

// keepBareServers takes out a table of ours that hides a file's bare servers. It narrows the
// place's uses to one that needs no table, and reports the others.
func (s *step) keepBareServers(file settingsFile) {
	reader, ok := file.bareReader()
	if !ok {
		return
	}

	key := reader.client.MCP.Key
	isReader := func(u use) bool { return u.client.Name == reader.client.Name }
	refused := &place{path: s.path, uses: slices.DeleteFunc(slices.Clone(s.uses), isReader)}
	if len(refused.uses) > 0 {
		s.problems = append(s.problems, refused.problem(severityError, message.Refused(codes.SettingsHidden,
			"the server for %s is not set up in %s, where the table %q would hide the other servers from %s; "+
				"move them into that table and try again, or use --scope user",
			refused.uses[0].client.Title, s.path, key, reader.client.Title)))
	}

	if !file.doc.Has(key) {
		s.uses = slices.DeleteFunc(s.uses, func(u use) bool { return !isReader(u) })
		return
	}

	// Our entry moves to the top, where only the reader finds it.
	s.uses = []use{reader}
	s.receipt().Clients = nil
	entry := file.doc.Get(key, serverName)
	file.doc.Delete(key)
	if !file.doc.Has(serverName) {
		file.doc.Set([]string{serverName}, entry)
	}
}

// checkBareServers returns an error if a table that holds only our entry hides the file's bare servers.
func (f settingsFile) checkBareServers() error {
	reader, ok := f.bareReader()
	if !ok || !f.doc.Has(reader.client.MCP.Key) {
		return nil
	}
	return message.Refused(codes.SettingsHidden,
		"handoff's table %q in %s hides the other servers there from %s; run `%s`",
		reader.client.MCP.Key, f.path, reader.client.Title, f.setup.installCommand(reader.client))
}
