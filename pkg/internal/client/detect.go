package client

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// Identity is what the environment says about the client that runs this process.
type Identity struct {
	Name, Version, Model string
	// Also names other clients whose markers are present. Variables are
	// inherited, so an agent started inside another shows both.
	Also []string
}

// Detect reads the environment. Name is empty when no client shows in it. Of
// several clients that show, it takes the one that is last in the table.
func Detect() Identity {
	name, version := readAIAgent(os.Getenv("AI_AGENT"))
	found := clientsInEnvironment(name)
	if len(found) == 0 {
		return Identity{}
	}

	last := len(found) - 1
	c := found[last]
	id := Identity{Name: c.Name, Version: os.Getenv(c.VersionVar), Model: os.Getenv(c.ModelVar)}
	if id.Version == "" && c.Name == name {
		id.Version = version
	}
	for _, other := range found[:last] {
		id.Also = append(id.Also, other.Name)
	}
	return id
}

// clientsInEnvironment returns the clients that have the name or whose markers are set, the
// likeliest last. A name that the table lacks comes right after the first row.
func clientsInEnvironment(name string) []Client {
	clients := All()
	if _, known := Lookup(name); !known && name != "" {
		clients = slices.Insert(clients, 1, Client{Name: name})
	}

	isSet := func(variable string) bool { return os.Getenv(variable) != "" }
	var found []Client
	var mimicked []string
	for _, c := range clients {
		if c.Name == name || slices.ContainsFunc(c.Markers, isSet) {
			found = append(found, c)
			mimicked = append(mimicked, c.Mimics)
		}
	}
	return slices.DeleteFunc(found, func(c Client) bool { return slices.Contains(mimicked, c.Name) })
}

// readAIAgent returns the canonical name and the version in a value of AI_AGENT, such as "pi",
// "devin@1.2" or "claude-code_2-1-358_agent". A value such as "true" names no client.
func readAIAgent(value string) (name, version string) {
	name = strings.TrimSpace(value)
	if _, err := strconv.ParseBool(name); err == nil || name == "" {
		return "", ""
	}
	if c, ok := Lookup(name); ok {
		return c.Name, ""
	}

	if parts := strings.Split(name, "_"); len(parts) == 3 && strings.ContainsAny(parts[1], "0123456789") {
		name = parts[0]
		version = strings.ReplaceAll(parts[1], "-", ".")
	} else if at := strings.LastIndexAny(name, "@/"); at > 0 {
		name, version = name[:at], name[at+1:]
	}

	// A build may add a word to the client's name, as in "cursor-cli".
	for _, c := range table() {
		if strings.HasPrefix(name, c.Name+"-") || strings.HasPrefix(name, c.Name+"_") {
			return c.Name, version
		}
	}
	return Canonical(name), version
}
