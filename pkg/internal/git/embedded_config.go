package git

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// settings are git's options outside subsections, by lower-case "section.key".
type settings map[string]string

func (s settings) text(key string) string { return strings.ToLower(s[key]) }

func (s settings) flag(key string, otherwise bool) bool {
	if _, set := s[key]; !set {
		return otherwise
	}
	value := s.text(key)
	return value != "false" && value != "no" && value != "off" && value != "0"
}

// readSettings reads the configuration files in git's order, the last winning.
func (r *Repo) readSettings() (settings, error) {
	var files []string
	if os.Getenv("GIT_CONFIG_NOSYSTEM") == "" {
		files = append(files, envOr("GIT_CONFIG_SYSTEM", "/etc/gitconfig"))
	}
	if global := os.Getenv("GIT_CONFIG_GLOBAL"); global != "" {
		files = append(files, global)
	} else {
		files = append(files, userFile("config"), expandHome("~/.gitconfig"))
	}
	files = append(files, filepath.Join(r.CommonDir, "config"), filepath.Join(r.GitDir, "config.worktree"))
	s := settings{}
	for _, file := range files {
		if err := s.read(r, file, 0); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s settings) read(r *Repo, file string, depth int) error {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || depth > 10 {
		return nil
	}
	parsed := config.New()
	if err == nil {
		err = config.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))).Decode(parsed)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	for _, section := range parsed.Sections {
		for _, option := range section.Options {
			s[strings.ToLower(section.Name+"."+option.Key)] = option.Value
		}
		for _, included := range r.includes(section) {
			if included = expandHome(included); !filepath.IsAbs(included) {
				included = filepath.Join(filepath.Dir(file), included)
			}
			if err := s.read(r, included, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// includes lists the files that an [include] or [includeIf "gitdir:"] brings in.
func (r *Repo) includes(section *config.Section) (files []string) {
	if section.IsName("include") {
		return section.OptionAll("path")
	}
	for _, sub := range section.Subsections {
		kind, glob, _ := strings.Cut(sub.Name, ":")
		if !section.IsName("includeIf") || (kind != "gitdir" && kind != "gitdir/i") {
			continue
		}
		below := strings.HasSuffix(glob, "/")
		if glob = filepath.ToSlash(expandHome(glob)); !filepath.IsAbs(glob) {
			glob = "**/" + glob
		}
		if below {
			glob = strings.TrimSuffix(glob, "/") + "/**"
		}
		if globMatch(glob, filepath.ToSlash(r.GitDir), kind == "gitdir/i") {
			files = append(files, sub.OptionAll("path")...)
		}
	}
	return files
}

// userFile is the path of one of git's files in the user's XDG folder.
func userFile(name string) string {
	return filepath.Join(envOr("XDG_CONFIG_HOME", expandHome("~/.config")), "git", name)
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	return path
}

func envOr(name, otherwise string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	return otherwise
}
