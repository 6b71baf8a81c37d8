package git

import (
	"context"
	"slices"
	"strings"
)

// This file asks git for its configuration and for the attributes of files.

func (s *system) Settings(ctx context.Context) (Settings, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.settings == nil {
		out, err := s.output(ctx, "config", "--list", "-z")
		if err != nil {
			return nil, err
		}
		s.settings = parseSettings(out)
	}
	return s.settings, nil
}

func (s *system) Conversions(ctx context.Context, paths []string) (map[string]Conversion, error) {
	return s.conversions(ctx, s.attributesOf, paths)
}

// attributesOf is an [attributeSource].
func (s *system) attributesOf(ctx context.Context, paths []string) ([]attributes, error) {
	const ( // the records of one answer
		_ = iota // the path
		name
		state
		recordCount
	)
	if len(paths) == 0 {
		return nil, nil
	}
	ctx, cancel := withReadTimeout(ctx)
	defer cancel()

	var complaints strings.Builder
	cmd := s.command(slices.Concat([]string{"-c", "core.fsmonitor=", "check-attr", "-z", "--stdin"}, attributeNames)...)
	cmd.Env = append(cmd.Env, "GIT_FLUSH=0")
	cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00") + "\x00")
	cmd.Stderr = &complaints
	out, err := cmd.Output(ctx)
	if err != nil {
		return nil, err
	}
	// Git goes on without attributes of the repository that it cannot read, though those may name a filter.
	// It never reads them through a link.
	for line := range strings.Lines(complaints.String()) {
		isAboutRules := strings.Contains(line, attributesFile+"': ") || strings.Contains(line, "info/attributes': ")
		if isAboutRules && !strings.Contains(line, "symbolic links") {
			return nil, &ExitError{Command: cmd.subcommand(), Stderr: strings.TrimSpace(line)}
		}
	}

	records := splitRecords(out)
	perPath := recordCount * len(attributeNames)
	if len(records) != perPath*len(paths) {
		return nil, unexpectedOutput(cmd.subcommand(), out)
	}
	all := make([]attributes, len(paths))
	for i := 0; i < len(records); i += recordCount {
		all[i/perPath].set(records[i+name], records[i+state])
	}
	return all, nil
}
