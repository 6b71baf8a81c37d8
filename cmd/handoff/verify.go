package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
)

func verifyCommand() *command {
	return &command{
		name: "verify", group: groupCheck, usage: "[PATH...]", maxArgs: many,
		summary: "Check snapshots against the format, and for secrets",
		details: "With no path it checks the store. Outside a store, a copy may have any name that does not look like an id. It needs no records, so it gives the same answer in any clone. Errors exit 1; warnings do so under `--strict`.\n\n" +
			"Git ignores the store. To put snapshots before CI, run `git add -f .agent/handoff/[0-9]*.md`, and there `handoff verify --require`. Do not commit `latest.md`: it would block branch switches.",
		example: "handoff verify --require --format github",
		flags: []cli.Flag{
			&cli.BoolFlag{Name: "require", Usage: "fail if there is no snapshot"},
			&cli.BoolFlag{Name: "strict", Usage: "fail on warnings too"},
			&cli.BoolFlag{Name: "drift", Usage: "add the newest snapshot's drift, and fail if it has diverged"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "the output's `FORMAT`: text (default), json, or github for annotations"},
		},
		run: inWorkspace(verify),
	}
}

func verify(c *call, w *handoff.Workspace) error {
	show := c.out.Finding
	switch format := c.String("format"); format {
	case "text", "json":
	case "github":
		show = func(f protocol.Finding) { c.out.Print(annotation(f)) }
	default:
		return usageError(verifyCommand(), "the format %q is not known; use text, json or github", format)
	}
	report, err := w.Verify(c.ctx, handoff.VerifyOptions{Paths: c.args, Require: c.Bool("require"), Strict: c.Bool("strict"), Drift: c.Bool("drift")})
	if err != nil {
		return err
	}
	err = c.result(report, nil, func() {
		counts := map[protocol.Severity]int{}
		for _, f := range report.Findings {
			show(f)
			counts[f.Severity]++
		}
		if report.OK {
			c.out.Paint(green, "ok:")
		} else {
			c.out.Paint(red, "failed:")
		}
		c.out.Printf(" %s, %s, %s\n", count(report.Snapshots, "snapshot"), count(counts[protocol.SeverityError], "error"), count(counts[protocol.SeverityWarning], "warning"))
	})
	if err == nil && !report.OK {
		return exitStatus(handoff.Refused)
	}
	return err
}

// annotation is a finding as a GitHub Actions workflow command.
func annotation(f protocol.Finding) string {
	data := []string{"%", "%25", "\r", "%0D", "\n", "%0A"}
	property := strings.NewReplacer(append(data, ":", "%3A", ",", "%2C")...)
	level, place := string(f.Severity), ""
	if f.Severity == protocol.SeverityInfo {
		level = "notice"
	}
	if f.Path != "" {
		place = fmt.Sprintf("file=%s,line=%d,", property.Replace(f.Path), max(f.Line, 1))
	}
	return fmt.Sprintf("::%s %stitle=%s::%s\n", level, place, property.Replace(f.Code), strings.NewReplacer(data...).Replace(f.Message))
}
