package main

import (
	"io"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
)

// gitProgress returns where git may draw its meters, or nil if there is no terminal.
func (c *call) gitProgress() io.Writer {
	if !c.err.terminal {
		return nil
	}
	return c.err.file
}

// logProgress returns a callback that shows how much of a large log has been
// read, or nil if there is no terminal.
func (c *call) logProgress() handoff.Progress {
	const (
		largeLog  = 16 << 20
		lineWidth = 40
	)

	if !c.err.terminal {
		return nil
	}
	return func(done, total int64) {
		if total < largeLog {
			return
		}

		c.err.Raw("\r")
		if done < total {
			c.err.Printf("Reading a log of %d MB: %d%%", total/1e6, done*100/total)
		} else {
			c.err.Raw(strings.Repeat(" ", lineWidth) + "\r")
		}
		_ = c.err.Flush()
	}
}
