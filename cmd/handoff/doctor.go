package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/install"
)

var doctorCommand = &cli.Command{
	Name:  "doctor",
	Usage: "Check this workspace and each client's set-up",
	Description: "It shows the version, the workspace and its store, " +
		"and for each client whether the skills and the server are there, are current, " +
		"and whether the server starts. " +
		"Each problem comes with its fix; a broken settings file or server exits 1, " +
		"as does a file that `install` created and that hides your own. It changes nothing.",
	UsageText: "handoff doctor",
	Flags:     withSharedFlags(),
	Action:    inWorkspace(runDoctor),
}

// doctorResult is the JSON of doctor.
type doctorResult struct {
	OK      bool   `json:"ok"`
	Version string `json:"version"`
	*handoff.Info
	*install.Report
}

func runDoctor(ctx context.Context, c *call, w *handoff.Workspace) error {
	info, err := w.Info(ctx)
	if err != nil {
		return err
	}
	report, err := install.Check(ctx, install.CheckOptions{Dir: w.Root()})
	if err != nil {
		return err
	}

	result := doctorResult{OK: report.OK(), Version: handoff.Version, Info: info, Report: report}
	c.printResult(result, info.Warnings, func() {
		printInfo(c.out, info)
		printClients(c.out, report.Clients)
		if !slices.ContainsFunc(report.Clients, func(s install.Status) bool { return s.Found }) {
			c.out.Print("\nNo agent was found. `handoff install --client NAME` sets one up all the same.\n")
		}
		if len(report.Problems) > 0 {
			c.out.Print("\n")
		}
		printProblems(c.out, report.Problems)
		for _, s := range report.Clients {
			if s.Found && s.Snippet != "" {
				c.out.Printf("\nBy hand, for %s:\n%s", s.Title, s.Snippet)
			}
		}
		c.out.Printf("\nFor any other MCP client:\n%s", report.Snippet)
	})
	return refusedUnless(report.OK())
}

func printInfo(p *printer, info *handoff.Info) {
	p.Printf("version     %s\n", handoff.Version)
	p.Printf("workspace   %s\n", oneLine(info.Workspace))
	p.Printf("slug        %s\n", oneLine(info.Slug))
	p.Printf("git engine  %s\n", info.GitEngine)
	p.Printf("handoffs    %d open, %d loaded, %d archived, in %s\n",
		info.Open, info.Loaded, info.Archived, oneLine(info.Store))
	p.Printf("records     %s, in %s\n", kibibytes(info.RecordsBytes), oneLine(cmp.Or(info.Vault, info.Store)))
}

func printClients(p *printer, clients []install.Status) {
	const row = "%-13s%-9s%-12s%-12s%-8s%s\n"

	p.Paint(dim, "\n"+fmt.Sprintf(row, "CLIENT", "SCOPE", "SKILLS", "SERVER", "STARTS", "HOOKS"))
	for _, s := range clients {
		isAbsent := !s.Found && s.Scope == install.User && s.Server == install.Missing
		if isAbsent {
			p.Paint(dim, fmt.Sprintf("%-13snot found on this machine\n", s.Title))
			continue
		}
		if s.Hooks == install.Missing {
			s.Hooks = "off (optional)"
		}
		p.Printf(row, s.Title, s.Scope, s.Skills, cmp.Or(s.Server, "-"), startsCell(s), cmp.Or(s.Hooks, "-"))
	}
}

// startsCell says whether a client's server starts, or "-" if that was not tried.
func startsCell(s install.Status) string {
	if s.Starts {
		return "yes"
	}
	wasTried := s.Server == install.Current || (s.Server == install.Outdated && s.Scope == install.User)
	if wasTried {
		return "no"
	}
	return "-"
}
