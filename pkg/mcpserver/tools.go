package mcpserver

import "errors"

func (s *server) addTools() error {
	return errors.Join(
		createTool().addTo(s),
		loadTool().addTo(s),
		doneTool().addTo(s),
		listTool().addTo(s),
		searchTool().addTo(s),
		threadTool().addTo(s),
	)
}

// scope is the argument that every tool takes.
type scope struct {
	Project string `json:"project,omitempty"`
}

func (s scope) project() string { return s.Project }

var projectArgument = argument{
	name:        "project",
	description: "The project's absolute path, or its slug. Default: the project that the client has open.",
}
