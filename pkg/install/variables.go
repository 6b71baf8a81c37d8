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

// recordVariables notes in the receipts the variables that move the places of the job's clients.
// An uninstall works out those of earlier releases, which noted none.
func (j *job) recordVariables() {
	if j.Scope != User {
		return
	}
	for _, c := range j.clients {
		found := j.variablesNow(c)
		if j.uninstalling {
			found = j.variablesBehindReceipts(c)
		}
		j.receipts.Variables = appendNew(j.receipts.Variables, found...)
	}
}

func (j *job) variablesNow(c client.Client) []variable {
	var found []variable
	for _, name := range c.SetupVars() {
		if value := j.getenv(name); value != "" {
			found = append(found, variable{Name: name, Value: absolute(value)})
		}
	}
	return found
}

func (j *job) variablesBehindReceipts(c client.Client) []variable {
	var found []variable
	for _, path := range slices.Sorted(maps.Keys(j.receipts.ByPath)) {
		if v, ok := j.variableBehind(c, path); ok {
			found = append(found, v)
		}
	}
	return found
}

// variableBehind returns the variable that makes a file with a receipt the user's server settings
// of a client, if that is what it holds.
func (j *job) variableBehind(c client.Client, path string) (variable, bool) {
	usual := c.MCP.User
	end := strings.LastIndex(path, string(filepath.Separator)+filepath.FromSlash(usual.Below))
	if usual.Var == "" || end <= 0 || !slices.Contains(j.receipts.ByPath[path].Clients, c.Name) {
		return variable{}, false
	}
	v := variable{Name: usual.Var, Value: path[:end]}

	// A project's settings name the program without a path. Of a file that cannot be read, only
	// the name tells.
	file, err := readSettings(&place{path: path, realPath: path})
	if err != nil {
		return v, c.MCP.Project == "" || !strings.Contains(filepath.ToSlash(path), c.MCP.Project)
	}
	program, ours := j.serverProgram(file.doc, c)
	return v, ours && program != serverName
}

// formerUses lists the uses that the receipts know of and that a client had with no variable, or
// with one that was recorded.
func (j *job) formerUses(c client.Client) []use {
	var uses []use
	for _, v := range append([]variable{{}}, j.receipts.Variables...) {
		if v.Name != "" && !slices.Contains(c.SetupVars(), v.Name) {
			continue
		}
		former := *j
		former.getenv = v.getenv
		for _, u := range former.uses(c) {
			if r := j.receipts.ByPath[u.realPath()]; r != nil && slices.Contains(r.Clients, c.Name) {
				uses = append(uses, u)
			}
		}
	}
	return uses
}
