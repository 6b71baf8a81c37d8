package install

import "slices"

// State is how one part of a client's set-up stands.
type State string

// The states, from the best to the worst.
const (
	Current    State = "current"
	Missing    State = "missing"
	Outdated   State = "outdated"   // ours, from another version or binary
	Edited     State = "edited"     // ours, and changed by the user
	Foreign    State = "foreign"    // something else has our name
	Unreadable State = "unreadable" // the settings cannot be parsed or read
)

// worse returns the worse of two states. Any state is worse than an empty one.
func worse(a, b State) State {
	order := []State{Current, Missing, Outdated, Edited, Foreign, Unreadable}
	if slices.Index(order, a) > slices.Index(order, b) {
		return a
	}
	return b
}

// Report is what [Check] found.
type Report struct {
	Clients  []Status  `json:"clients"`
	Problems []Problem `json:"problems"`
	// Snippet holds the settings for an MCP client that handoff does not know.
	Snippet string `json:"snippet"`
}

// OK reports whether nothing is broken. A client that is not set up is not broken.
func (r *Report) OK() bool { return noErrors(r.Problems) }

// Status is one client's set-up in one scope. A part is empty if the client has
// no place for it there.
type Status struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	Scope Scope  `json:"scope"`
	// Found says that the client shows on this machine.
	Found  bool  `json:"found"`
	Skills State `json:"skills"`
	Server State `json:"server,omitempty"`
	Hooks  State `json:"hooks,omitempty"`
	// Starts says that the registered server was started and answered.
	Starts bool `json:"starts"`
	// Snippet holds the server's entry as this client takes it, unless that is there and current.
	Snippet string `json:"snippet,omitempty"`
}

// isSetUp reports whether anything is installed for the client. It goes by the
// server where the client has a place for one, since most clients share their skills.
func (s Status) isSetUp() bool {
	if s.Server != "" {
		return s.Server != Missing
	}
	return s.Skills != Missing
}

// addProblem lists a problem that a client has. If another client has the same
// one at the same place, it is listed once, with both.
func (r *Report) addProblem(client string, problem Problem) {
	for i, listed := range r.Problems {
		if problem.Path != "" && listed.Path == problem.Path && listed.Code == problem.Code {
			r.Problems[i].Clients = appendNew(listed.Clients, client)
			return
		}
	}
	problem.Clients = appendNew(problem.Clients, client)
	r.Problems = append(r.Problems, problem)
}
