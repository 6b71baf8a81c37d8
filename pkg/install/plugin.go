package install

import (
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/protocol/codes"
)

// pluginProblem warns if a client that is set up in the job's scope also has handoff's plugin, or
// if the settings that would say so cannot be read.
func (j *job) pluginProblem(c client.Client) (Problem, bool) {
	p, err := j.enabledPlugin(c)
	if p == nil {
		return Problem{}, false
	}
	if err == nil {
		err = placeErrorf(codes.PluginDuplicate,
			"%s also has handoff's plugin, so each skill and tool appears twice; "+
				"disable the plugin, or run `handoff uninstall --scope %s --client %s`", c.Title, j.Scope, c.Name)
	}
	return newProblem(p, severityWarning, err), true
}

// enabledPlugin returns the settings, the user's or the job's, that enable handoff's plugin for a
// client, or nil. With an error, it returns those that may do so and cannot be read.
func (j *job) enabledPlugin(c client.Client) (*place, error) {
	if c.Plugins == (client.Place{}) {
		return nil, nil
	}
	for _, path := range appendNew([]string{j.pathOf(c.Plugins)}, c.Plugins.User.Path(j.home)) {
		p := &place{path: path, realPath: resolve(path), uses: []use{{client: c}}}
		file, err := readSettings(p)
		if err != nil {
			if j.mayHoldOurEntries(p, file, err) {
				return p, err
			}
			continue
		}

		value, _ := file.doc.Get("enabledPlugins")
		plugins, _ := value.(map[string]any)
		for name, enabled := range plugins {
			if strings.HasPrefix(name, serverName+"@") && enabled == true {
				return p, nil
			}
		}
	}
	return nil, nil
}
