package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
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
		&cli.StringFlag{
			Name:  "format",
			Value: "text",
			Usage: "the output's `FORMAT`: text (default), json, or github for annotations",
		},
	),
	Action: inWorkspace(runVerify),
}

func runVerify(ctx context.Context, c *call, w *handoff.Workspace) error {
	format := c.flags.String("format")
	if !slices.Contains(verifyFormats, format) {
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
			p.Finding(f)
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
