package install

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/protocol/codes"
)

// Clients lists the names of the clients that can be set up.
func Clients() []string { return client.Names() }

// clientChoices lists what [Options.Clients] may hold, for a message.
func clientChoices() string { return strings.Join(Clients(), ", ") + " or all" }

// selectClients returns the named clients in the table's order, or all if none is named.
func selectClients(names []string) ([]client.Client, error) {
	if len(names) == 0 {
		return client.All(), nil
	}

	var selected []string
	for _, name := range names {
		if strings.EqualFold(name, "all") {
			selected = append(selected, client.Names()...)
			continue
		}
		c, ok := client.Lookup(name)
		if !ok {
			return nil, newError(handoff.Usage, codes.UnknownClient,
				fmt.Errorf("there is no client %q", name),
				"use "+clientChoices()+". `handoff doctor` prints the settings for any other MCP client")
		}
		selected = append(selected, c.Name)
	}
	return slices.DeleteFunc(client.All(), func(c client.Client) bool { return !slices.Contains(selected, c.Name) }),
		nil
}

// isOnMachine reports whether a client has a folder or settings in the home
// folder, or a command on PATH. A folder that cannot be looked at counts, so that its error is shown.
func isOnMachine(c client.Client, home string) bool {
	guest, hasGuest := client.Lookup(c.Guest)
	dirTells := !hasGuest || !isOnMachine(guest, home)
	if (dirTells && !isAbsent(c.Dir.Path(home))) || !isAbsent(c.MCP.User.Path(home)) {
		return true
	}
	for _, ofEdition := range append(c.Skills.Beside, c.MCP.Older) {
		if ofEdition.Default != "" && !isAbsent(filepath.Dir(ofEdition.Path(home))) {
			return true
		}
	}
	return lookPath(c.Command) != ""
}
