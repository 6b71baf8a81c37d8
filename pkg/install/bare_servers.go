package install

import (
	"bytes"
	"slices"

	"github.com/handoff/handoff/pkg/install/internal/settings"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/protocol/codes"
)

// A bare server is one at the top of a file, outside any table of servers. A client with
// [client.MCP.KeyOptional] reads those only while the file has no such table.

func hasBareServers(doc *settings.Doc) bool {
	return slices.ContainsFunc(doc.Keys(), func(key string) bool {
		return doc.Has(key, "command") || doc.Has(key, "url")
	})
}

// holdsOnlyOurServer reports whether a client's table of servers has our entry and no other.
func (j *job) holdsOnlyOurServer(doc *settings.Doc, c client.Client) bool {
	_, ours := j.serverProgram(doc, c)
	return ours && len(doc.Keys(c.MCP.Key)) == 1
}

// bareReader returns the use of a client, in the job or not, that would read a place's bare
// servers if it were not for a table that we added and that holds only our entry.
func (j *job) bareReader(p *place, doc *settings.Doc) (use, bool) {
	for _, c := range client.All() {
		if !c.MCP.KeyOptional || j.Scope != Project || !hasBareServers(doc) {
			continue
		}
		own := findPlace(j.places(c), p.realPath)
		hadTable := bytes.Contains(j.receipts.of(p).Original, []byte(c.MCP.Key))
		tableIsOurs := j.holdsOnlyOurServer(doc, c) && !hadTable
		if own != nil && (!doc.Has(c.MCP.Key) || tableIsOurs) {
			return own.uses[0], true
		}
	}
	return use{}, false
}

// keepBareServers takes out a table of ours that hides a file's bare servers. It narrows the
// place's uses to one that needs no table, and reports the others.
func (j *job) keepBareServers(p *place, doc *settings.Doc) error {
	reader, ok := j.bareReader(p, doc)
	if !ok {
		return nil
	}

	key := reader.client.MCP.Key
	isReader := func(u use) bool { return u.client.Name == reader.client.Name }
	refused := &place{path: p.path, uses: slices.DeleteFunc(slices.Clone(p.uses), isReader)}
	if len(refused.uses) > 0 {
		j.reportOnce(newProblem(refused, severityError, placeErrorf(codes.SettingsHidden,
			"the server for %s is not set up in %s, where the table %q would hide the other servers from %s; "+
				"move them into that table and try again, or use --scope user",
			refused.uses[0].client.Title, p.path, key, reader.client.Title)))
	}

	if !doc.Has(key) {
		p.uses = slices.DeleteFunc(p.uses, func(u use) bool { return !isReader(u) })
		return nil
	}

	// Our entry moves to the top, where only the reader finds it.
	p.uses = []use{reader}
	j.receipts.of(p).Clients = nil
	entry, _ := doc.Get(key, serverName)
	if err := doc.Delete(key); err != nil || doc.Has(serverName) {
		return err
	}
	return doc.Set([]string{serverName}, entry)
}

// checkBareServers returns an error if a table that holds only our entry hides a file's bare servers.
func (j *job) checkBareServers(p *place, doc *settings.Doc) error {
	reader, ok := j.bareReader(p, doc)
	if !ok || !doc.Has(reader.client.MCP.Key) {
		return nil
	}
	return placeErrorf(codes.SettingsHidden, "handoff's table %q in %s hides the other servers there from %s; run `%s`",
		reader.client.MCP.Key, p.path, reader.client.Title, j.installCommand(reader.client))
}
