package testenv

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/interp"
)

// fileCommands are the programs that a [Shell] has built in. Each takes the one form that
// its comment shows.
var fileCommands = map[string]func(commandLine) error{
	"cat":   cat,
	"chmod": chmod,
	"clock": clock,
	"cp":    cp,
	"has":   has,
	"ln":    ln,
	"mkdir": mkdir,
	"mv":    mv,
	"rm":    rm,
	"sleep": sleep,
	"touch": touch,
}

var options = []string{"-d", "-p", "-r", "-rf", "-Rp", "-s"}

// commandLine is one call of a file command.
type commandLine struct {
	interp.HandlerContext
	// option is the first word if that is one of the options, and args are the other words.
	option string
	args   []string
}

func newCommandLine(shell interp.HandlerContext, words []string) commandLine {
	if len(words) > 0 && slices.Contains(options, words[0]) {
		return commandLine{HandlerContext: shell, option: words[0], args: words[1:]}
	}
	return commandLine{HandlerContext: shell, args: words}
}

func (c commandLine) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(c.Dir, name)
}

func (c commandLine) eachPath(do func(path string) error) (err error) {
	for _, name := range c.args {
		err = errors.Join(err, do(c.path(name)))
	}
	return err
}

// cat [FILE...]
func cat(c commandLine) error {
	if len(c.args) == 0 {
		_, err := io.Copy(c.Stdout, c.Stdin)
		return err
	}
	return c.eachPath(func(path string) error {
		data, err := os.ReadFile(path)
		if err == nil {
			_, err = c.Stdout.Write(data)
		}
		return err
	})
}

// chmod +x FILE
func chmod(c commandLine) error { return os.Chmod(c.path(c.args[1]), 0o755) }

// clock DURATION LAYOUT prints the time in UTC that is so far from now, in a layout of package time.
func clock(c commandLine) error {
	offset, err := time.ParseDuration(c.args[0])
	if err == nil {
		_, err = fmt.Fprintln(c.Stdout, time.Now().UTC().Add(offset).Format(c.args[1]))
	}
	return err
}

// cp -Rp FROM TO copies a file or a folder with its links, modes and times.
func cp(c commandLine) error {
	from := c.path(c.args[0])
	return filepath.Walk(from, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		return copyEntry(path, c.path(c.args[1])+strings.TrimPrefix(path, from), info)
	})
}

func copyEntry(from, to string, info fs.FileInfo) error {
	if info.IsDir() {
		return os.Mkdir(to, info.Mode().Perm())
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, info.Mode().Perm()), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// has FEATURE prints whether a [Feature] is here.
func has(c commandLine) error {
	isHere, isKnown := features()[Feature(c.args[0])]
	if !isKnown {
		return errors.New("there is no such feature")
	}
	_, err := fmt.Fprintln(c.Stdout, isHere)
	return err
}

// ln -s TARGET NAME
func ln(c commandLine) error { return os.Symlink(c.args[0], c.path(c.args[1])) }

// mkdir [-p] FOLDER...
func mkdir(c commandLine) error {
	return c.eachPath(func(path string) error { return os.MkdirAll(path, 0o755) })
}

// mv FROM TO
func mv(c commandLine) error { return os.Rename(c.path(c.args[0]), c.path(c.args[1])) }

// rm [-rf] PATH...
func rm(c commandLine) error { return c.eachPath(os.RemoveAll) }

// sleep SECONDS
func sleep(c commandLine) error {
	duration, err := time.ParseDuration(c.args[0] + "s")
	time.Sleep(duration)
	return err
}

// touch [-d TIME | -r FILE] FILE... takes a time in the form of RFC 3339.
func touch(c commandLine) (err error) {
	at := time.Now()
	switch c.option {
	case "-d":
		at, err = time.Parse(time.RFC3339, c.args[0])
	case "-r":
		at, err = modTime(c.path(c.args[0]))
	}
	if err != nil {
		return err
	}
	if c.option != "" {
		c.args = c.args[1:]
	}

	return c.eachPath(func(path string) error {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
		if err != nil {
			return err
		}
		return errors.Join(f.Close(), os.Chtimes(path, at, at))
	})
}

func modTime(path string) (time.Time, error) {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}
