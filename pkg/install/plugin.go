package install

import (
	"strings"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/protocol/codes"
)

// pluginProblem warns if a client that is set up in the job's scope also has handoff's plugin.
func (j *job) pluginProblem(c agent.Client) (Problem, bool) {
	p, enabled := j.enabledPlugin(c)
	if !enabled {
		return Problem{}, false
	}
	return newProblem(p, severityWarning, placeErrorf(codes.PluginDuplicate,
		"%s also has handoff's plugin, so each skill and tool appears twice; "+
			"disable the plugin, or run `handoff uninstall --scope %s --client %s`", c.Title, j.Scope, c.Name)), true
}

// enabledPlugin returns the settings, the user's or the job's, that enable handoff's plugin for a client.
func (j *job) enabledPlugin(c agent.Client) (*place, bool) {
	if c.Plugins == (agent.Place{}) {
		return nil, false
	}
	for _, path := range appendNew([]string{j.pathOf(c.Plugins)}, c.Plugins.User.Path(j.home)) {
		p := &place{path: path, realPath: resolve(path), uses: []use{{client: c}}}
		file, err := readSettings(p)
		if err != nil {
			continue
		}

		value, _ := file.doc.Get("enabledPlugins")
		plugins, _ := value.(map[string]any)
		for name, enabled := range plugins {
			if strings.HasPrefix(name, serverName+"@") && enabled == true {
				return p, true
			}
		}
	}
	return nil, false
}
