package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/install"
	"github.com/handoff/handoff/protocol"
)

// verifyFormats are the values of --format.
var verifyFormats = []string{"text", "json", "github"}

var verifyCommand = &cli.Command{
	Name:      "verify",
	ArgsUsage: "[PATH...]",
	Usage:     "Check snapshots against the format, and for secrets",
	Description: "With no path it checks the store. " +
		"Outside a store, a copy may have any name that does not look like an id. " +
		"It needs no records, so it works in any clone. " +
		"Errors exit 1; warnings do so under `--strict`.\n\n" +
		"Git ignores the store. To put snapshots before CI, run `git add -f .agent/handoff/[0-9]*.md`, " +
		"and there `handoff verify --require`. Do not commit `latest.md`: it would block branch switches.",
	UsageText: "handoff verify --require --format github",
	Flags: withSharedFlags(
		boolFlag("require", "fail if there is no snapshot"),
		boolFlag("strict", "fail on warnings too"),
		boolFlag("drift", "add the newest snapshot's drift, and fail if it has diverged"),
		stringFlag("format", "the output's `FORMAT`: text (default), json, or github for annotations"),
	),
	Action: inWorkspace(runVerify),
}

func runVerify(ctx context.Context, c *call, w *handoff.Workspace) error {
	format := c.flags.String("format")
	if c.flags.IsSet("format") && !slices.Contains(verifyFormats, format) {
		return c.usageError("the format %q is not known; use text, json or github", format)
	}

	report, err := w.Verify(ctx, handoff.VerifyOptions{
		Paths:   c.args,
		Require: c.flags.Bool("require"),
		Strict:  c.flags.Bool("strict"),
		Drift:   c.flags.Bool("drift"),
	})
	if err != nil {
		return err
	}

	c.printResult(report, nil, func() { printReport(c.out, report, format) })
	return refusedUnless(report.OK)
}

func printReport(p *printer, report *handoff.Report, format string) {
	bySeverity := map[protocol.Severity]int{}
	for _, f := range report.Findings {
		bySeverity[f.Severity]++
		if format == "github" {
			p.Print(githubAnnotation(f))
		} else {
			p.Findings(f)
		}
	}

	if report.OK {
		p.Paint(green, "ok:")
	} else {
		p.Paint(red, "failed:")
	}
	p.Printf(" %s, %s, %s\n",
		count(report.Snapshots, "snapshot"),
		count(bySeverity[protocol.SeverityError], "error"),
		count(bySeverity[protocol.SeverityWarning], "warning"))
}

// githubAnnotation returns a finding as a GitHub Actions workflow command.
func githubAnnotation(f protocol.Finding) string {
	level := string(f.Severity)
	if f.Severity == protocol.SeverityInfo {
		level = "notice"
	}

	asMessage := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	asProperty := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C").Replace
	properties := "title=" + asProperty(f.Code)
	if f.Path != "" {
		properties = fmt.Sprintf("file=%s,line=%d,%s", asProperty(f.Path), max(f.Line, 1), properties)
	}
	return fmt.Sprintf("::%s %s::%s\n", level, properties, asMessage(f.Message))
}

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
			c.out.Printf("\nNo agent was found. `handoff install --client NAME` sets one up all the same.\n")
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
		if report.MayVanish {
			c.out.Printf("\nThe binary that these name may vanish. `handoff install` registers a lasting copy.\n" +
				"For another client, copy the binary to a folder on your PATH, and name that.\n")
		}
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
	var absent []string
	for _, s := range clients {
		isAbsent := !s.Found && s.Scope == install.User && s.Server == install.Missing
		// A client's row for the project follows that for the user.
		absent = slices.DeleteFunc(absent, func(title string) bool { return title == s.Title })
		if isAbsent {
			absent = append(absent, s.Title)
			continue
		}
		if s.Hooks == install.Missing {
			s.Hooks = "off (optional)"
		}
		p.Printf(row, s.Title, s.Scope, s.Skills, cmp.Or(s.Server, "-"), startsCell(s), cmp.Or(s.Hooks, "-"))
	}
	if len(absent) > 0 {
		p.Wrap("Not found on this machine: "+strings.Join(absent, ", ")+"\n", "", plain)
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
