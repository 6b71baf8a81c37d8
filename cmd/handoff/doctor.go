package main

import (
	"cmp"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/install"
)

func doctorCommand() *command {
	return &command{
		name: "doctor", group: groupCheck,
		summary: "Check this workspace and each client's set-up",
		details: "It shows the version, the workspace and its store, and for each client whether the skills and the server are there, are current, and whether the server starts. Each problem comes with its fix; a broken settings file or server exits 1. It changes nothing.",
		example: "handoff doctor",
		run:     inWorkspace(doctor),
	}
}

func doctor(c *call, w *handoff.Workspace) error {
	info, err := w.Info(c.ctx)
	if err != nil {
		return err
	}
	report, err := install.Check(c.ctx, install.CheckOptions{Dir: w.Root()})
	if err != nil {
		return err
	}
	err = c.result(struct {
		OK      bool   `json:"ok"`
		Version string `json:"version"`
		*handoff.Info
		*install.Report
	}{report.OK(), handoff.Version, info, report}, info.Warnings, func() {
		printInfo(c.out, info)
		printClients(c.out, report.Clients)
		if len(report.Problems) > 0 {
			c.out.Print("\n")
		}
		printProblems(c.out, report.Problems)
		c.out.Printf("\nFor any other MCP client:\n%s", report.Snippet)
	})
	if !report.OK() {
		return exitStatus(handoff.Refused)
	}
	return err
}

func printInfo(p *printer, info *handoff.Info) {
	p.Printf("version     %s\nworkspace   %s\nslug        %s\ngit engine  %s\n", handoff.Version, oneLine(info.Workspace), oneLine(info.Slug), info.GitEngine)
	p.Printf("handoffs    %d open, %d loaded, %d archived, in %s\n", info.Open, info.Loaded, info.Archived, oneLine(info.Store))
	p.Printf("records     %d KiB, in %s\n", (info.RecordsBytes+1023)/1024, oneLine(cmp.Or(info.Vault, info.Store)))
}

func printClients(p *printer, clients []install.Status) {
	p.Paint(dim, "\nCLIENT       SCOPE    SKILLS      SERVER      STARTS  HOOKS\n")
	for _, s := range clients {
		if !s.Found && s.Scope == install.User && s.Server == install.Missing {
			p.Paint(dim, pad(s.Title, 13)+"not found on this machine\n")
			continue
		}
		starts := "-"
		if s.Starts {
			starts = "yes"
		} else if s.Server == install.Current || s.Server == install.Outdated && s.Scope == install.User {
			starts = "no"
		}
		hooks := cmp.Or(s.Hooks, "-")
		if hooks == install.Missing {
			hooks = "off"
		}
		p.Printf("%-13s%-9s%-12s%-12s%-8s%s\n", s.Title, s.Scope, s.Skills, cmp.Or(s.Server, "-"), starts, hooks)
	}
}
