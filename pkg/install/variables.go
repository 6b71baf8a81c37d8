package install

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
)

// This file lets an uninstall find what was installed while variables moved the clients' folders
// to other places than they do now.

// variable is one that was set at an install. The JSON keys are a stored format.
type variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// getenv is [os.Getenv] in an environment that has only this variable.
func (v variable) getenv(name string) string {
	if name == v.Name {
		return v.Value
	}
	return ""
}

// recordVariables notes in the receipts the variables that move a client's places.
// An uninstall works out those of earlier releases, which noted none.
func (s *setup) recordVariables(c client.Client) {
	rs := s.receipts
	if s.Scope == User && s.uninstalling {
		for _, path := range slices.Sorted(maps.Keys(rs.ByPath)) {
			if v, ok := s.variableBehind(c, path); ok {
				rs.Variables = appendNew(rs.Variables, v)
			}
		}
	} else if s.Scope == User {
		for _, name := range c.SetupVars() {
			if value := s.getenv(name); value != "" {
				rs.Variables = appendNew(rs.Variables, variable{Name: name, Value: absolute(value)})
			}
		}
	}
}

// variableBehind returns the variable that makes a file with a receipt the user's server settings
// of a client, if that is what it holds.
func (s *setup) variableBehind(c client.Client, path string) (variable, bool) {
	usual := c.MCP.User
	end := strings.LastIndex(path, string(filepath.Separator)+filepath.FromSlash(usual.Below))
	if usual.Var == "" || end <= 0 || !s.receipts.ByPath[path].names(c) {
		return variable{}, false
	}
	v := variable{Name: usual.Var, Value: path[:end]}

	// A project's settings name the program without a path. Of a file that cannot be read, only
	// the name tells.
	p := &place{setup: s, path: path, realPath: path}
	file, err := p.readSettings()
	if err != nil {
		return v, c.MCP.Project == "" || !strings.Contains(filepath.ToSlash(path), c.MCP.Project)
	}
	command := file.server(c).ourCommand()
	return v, command != "" && command != serverName
}

// formerUses lists the uses that the receipts know of and that a client had with no variable, or
// with one that was recorded.
func (s *setup) formerUses(c client.Client) []use {
	var uses []use
	for _, v := range append([]variable{{}}, s.receipts.Variables...) {
		if v.Name != "" && !slices.Contains(c.SetupVars(), v.Name) {
			continue
		}
		former := *s
		former.getenv = v.getenv
		for _, u := range former.uses(c) {
			if r := s.receipts.ByPath[u.realPath()]; r != nil && r.names(c) {
				uses = append(uses, u)
			}
		}
	}
	return uses
}
