package main

import (
	"context"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/install"
)

// completeCommand is the hidden command that the shells' scripts run. It takes
// the words of a command line, the last one unfinished, and prints each way to
// finish it, with a tab and a description.
func completeCommand() *command {
	return &command{
		name:       "__complete",
		minArgs:    1,
		maxArgs:    unlimited,
		noProject:  true,
		noJSON:     true,
		neverFails: true,
		run:        runComplete,
	}
}

// candidate is one way to finish a word. The description may be empty.
type candidate struct{ word, description string }

// completionRequest is what a completer knows of the line that is being typed.
type completionRequest struct {
	// unfinished is as much of the word as has been typed.
	unfinished string
	// project is the value of --project, or "".
	project string
}

// A completer returns the candidates for an argument or a flag's value. It need
// not leave out those that do not fit the unfinished word. It never fails: what
// cannot be read is not offered.
type completer func(context.Context, completionRequest) []candidate

func runComplete(ctx context.Context, c *call) error {
	last := len(c.args) - 1
	finished := c.args[:last]
	unfinished := c.args[last]

	line, _ := parse(finished) // a line that is still being typed may be wrong
	complete := chooseCompleter(line, finished, unfinished)
	if complete == nil {
		return nil
	}

	project, _ := lastValue(line.flags, "project")
	for _, found := range complete(ctx, completionRequest{unfinished: unfinished, project: project}) {
		if !strings.HasPrefix(found.word, unfinished) {
			continue
		}
		c.out.Print(oneLine(found.word))
		if found.description != "" {
			c.out.Print("\t" + oneLine(found.description))
		}
		c.out.Print("\n")
	}
	return nil
}

// chooseCompleter returns the completer for the word after the finished ones,
// of which line is the parse. It returns nil if there is nothing to offer.
func chooseCompleter(line commandLine, finished []string, unfinished string) completer {
	cmd := line.command
	if cmd == nil || line.argsBeforeDashes != noDashes {
		return nil
	}
	if f, ok := flagAwaitingValue(cmd, finished); ok {
		return f.complete
	}

	switch {
	case strings.HasPrefix(unfinished, "-"):
		return completeFlagsOf(cmd)
	case cmd.isDefault():
		return completeCommands
	case cmd.maxArgs != unlimited && len(line.args) >= cmd.maxArgs:
		return nil
	default:
		return cmd.argKind.complete
	}
}

// flagAwaitingValue returns the flag that the words end in, if that takes a value.
func flagAwaitingValue(cmd *command, words []string) (flagSpec, bool) {
	if len(words) == 0 {
		return flagSpec{}, false
	}
	last := words[len(words)-1]
	if !looksLikeFlag(last) {
		return flagSpec{}, false
	}

	f, ok := findFlag(strings.TrimLeft(last, "-"), cmd)
	return f, ok && f.takesValue()
}

func completeCommands(context.Context, completionRequest) []candidate {
	var found []candidate
	for _, cmd := range commands() {
		if !cmd.isHidden() {
			found = append(found, candidate{word: cmd.name, description: cmd.summary})
		}
	}
	return found
}

func completeFlagsOf(cmd *command) completer {
	return func(context.Context, completionRequest) []candidate {
		var found []candidate
		for _, f := range cmd.allFlags() {
			_, meaning := describeFlag(f)
			found = append(found, candidate{word: withDashes(f.name), description: meaning})
		}
		return found
	}
}

// completeWords returns a completer that offers fixed words.
func completeWords(words ...string) completer {
	return func(context.Context, completionRequest) []candidate { return wordCandidates(words) }
}

func completeClients(context.Context, completionRequest) []candidate {
	return wordCandidates(install.Clients())
}

func completeClientsOrAll(context.Context, completionRequest) []candidate {
	return wordCandidates(append(install.Clients(), "all"))
}

func completeIDs(ctx context.Context, request completionRequest) []candidate {
	return idCandidates(request.handoffs(ctx))
}

func completeTasks(ctx context.Context, request completionRequest) []candidate {
	return taskCandidates(request.handoffs(ctx))
}

// completeRefs offers ids. Tasks and "latest" name the same handoffs again, so
// they are added only once something has been typed.
func completeRefs(ctx context.Context, request completionRequest) []candidate {
	entries := request.handoffs(ctx)
	found := idCandidates(entries)
	if request.unfinished == "" {
		return found
	}

	found = append(found, taskCandidates(entries)...)
	return append(found, candidate{word: "latest"})
}

// handoffs returns those of the workspace that the line means, newest first.
func (r completionRequest) handoffs(ctx context.Context) []handoff.Entry {
	w, err := handoff.Open(handoff.OpenOptions{Project: r.project})
	if err != nil {
		return nil
	}
	listing, err := w.List(ctx, handoff.ListOptions{})
	if err != nil {
		return nil
	}
	return listing.Entries
}

func wordCandidates(words []string) []candidate {
	var found []candidate
	for _, word := range words {
		found = append(found, candidate{word: word})
	}
	return found
}

func idCandidates(entries []handoff.Entry) []candidate {
	var found []candidate
	for _, e := range entries {
		found = append(found, candidate{word: e.ID, description: e.Title})
	}
	return found
}

// taskCandidates returns each task once, with the title of its first entry.
func taskCandidates(entries []handoff.Entry) []candidate {
	var found []candidate
	seen := map[string]bool{}
	for _, e := range entries {
		if e.Task != "" && !seen[e.Task] {
			seen[e.Task] = true
			found = append(found, candidate{word: e.Task, description: e.Title})
		}
	}
	return found
}
