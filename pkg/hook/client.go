package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/logs"
)

// identifyClient returns the client that has called the hook. The event must
// already hold the name, the session and the log's path that the input gives.
// Clients run each other's hooks, so the hint, which says whose settings hold
// the hook, counts only if the input does not tell.
func identifyClient(input gjson.Result, e event, hint string) client.Client {
	clients := client.All()
	slices.SortStableFunc(clients, func(a, b client.Client) int {
		return cmp.Compare(a.Hooks.Input.Rank, b.Hooks.Input.Rank)
	})

	for _, client := range clients {
		for _, sign := range client.Hooks.Input.Signs {
			if showsSign(input, e, sign) {
				return client
			}
		}
	}
	for _, client := range clients {
		if client.Hooks.Input.KnownBySession && e.logPath == "" && logs.Locate(client.Name, e.session) != "" {
			return client
		}
	}

	if hint != "" {
		return clientNamed(hint)
	}
	for _, client := range clients {
		if client.Hooks.Input.Default {
			return client
		}
	}
	return client.Client{Name: client.Unknown}
}

// showsSign reports whether the input meets each condition that the sign sets.
func showsSign(input gjson.Result, e event, sign client.HookSign) bool {
	logName := filepath.Base(e.logPath)
	switch {
	case sign.HasField != "" && !input.Get(sign.HasField).Exists():
		return false
	case sign.LacksField != "" && input.Get(sign.LacksField).Exists():
		return false
	case sign.HasVar != "" && os.Getenv(sign.HasVar) == "":
		return false
	case sign.LogName != "" && logName != sign.LogName:
		return false
	case sign.LogPrefix != "" && !strings.HasPrefix(logName, sign.LogPrefix):
		return false
	case sign.Event != "" && e.name != strings.ToLower(sign.Event):
		return false
	}
	return true
}

// clientNamed returns the table's row for a name, or else a row with only the name.
func clientNamed(name string) client.Client {
	name = client.Canonical(name)
	if client, ok := client.Lookup(name); ok {
		return client
	}
	return client.Client{Name: name}
}
