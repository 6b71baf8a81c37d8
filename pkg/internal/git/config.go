package git

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// maxIncludeDepth is how deep git follows files that include one another.
const maxIncludeDepth = 10

// byteOrderMark may start a configuration file or an ignore file, and git skips it.
const byteOrderMark = "\ufeff"

// falseWords are the values that turn a boolean option off.
var falseWords = []string{"false", "no", "off", "0"}

// settings are git's options by "section.key" or "section.subsection.key". All but the
// subsection is in lower case.
type settings map[string]string

// lowerCase returns an option's value in lower case, or "" if it is not set.
func (s settings) lowerCase(key string) string { return strings.ToLower(s[key]) }

// enabled returns a boolean option, or byDefault if it is not set. An option
// that is set without a value is true.
func (s settings) enabled(key string, byDefault bool) bool {
	if _, set := s[key]; !set {
		return byDefault
	}
	return !slices.Contains(falseWords, s.lowerCase(key))
}

// readSettings reads the configuration files in git's order, in which the last wins.
func (r *Repo) readSettings() (settings, error) {
	var files []string
	if os.Getenv("GIT_CONFIG_NOSYSTEM") == "" {
		files = append(files, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	if global := os.Getenv("GIT_CONFIG_GLOBAL"); global != "" {
		files = append(files, global)
	} else {
		files = append(files, userFile("config"), expandHome("~/.gitconfig"))
	}
	files = append(files, filepath.Join(r.CommonDir, "config"), filepath.Join(r.GitDir, "config.worktree"))

	s := settings{}
	for _, file := range files {
		if err := s.addFile(file, r.GitDir, 0); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// settingsOrNone is [Repo.readSettings] for a caller that can do with git's defaults.
func (r *Repo) settingsOrNone() settings {
	config, _ := r.readSettings()
	return config
}

// addFile adds the options of a file, and of the files that it includes for the
// repository at gitDir. The depth counts the includes that led to this file.
func (s settings) addFile(file, gitDir string, depth int) error {
	if depth > maxIncludeDepth {
		return nil
	}
	sections, err := readSections(file)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}

	for _, section := range sections {
		for _, option := range section.Options {
			s[strings.ToLower(section.Name+"."+option.Key)] = option.Value
		}

		for _, subsection := range section.Subsections {
			for _, option := range subsection.Options {
				s[strings.ToLower(section.Name)+"."+subsection.Name+"."+strings.ToLower(option.Key)] = option.Value
			}
		}

		for _, included := range includedFiles(section, gitDir) {
			path := expandHome(included)
			if !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(file), path)
			}
			if err := s.addFile(path, gitDir, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// readSections parses a configuration file. One that is missing or that the
// user may not read counts as empty.
func readSections(file string) (config.Sections, error) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	parsed := config.New()
	text := strings.TrimPrefix(string(data), byteOrderMark)
	if err := config.NewDecoder(strings.NewReader(text)).Decode(parsed); err != nil {
		return nil, err
	}
	return parsed.Sections, nil
}

// includedFiles lists the files that an "include" or "includeIf" section brings
// in for the repository at gitDir.
func includedFiles(section *config.Section, gitDir string) []string {
	if section.IsName("include") {
		return section.OptionAll("path")
	}
	if !section.IsName("includeIf") {
		return nil
	}

	var files []string
	for _, subsection := range section.Subsections {
		if conditionHolds(subsection.Name, gitDir) {
			files = append(files, subsection.OptionAll("path")...)
		}
	}
	return files
}

// conditionHolds evaluates the condition of an "includeIf". Only "gitdir:" and
// "gitdir/i:" are understood, and any other is false.
func conditionHolds(condition, gitDir string) bool {
	kind, pattern, _ := strings.Cut(condition, ":")
	if kind != "gitdir" && kind != "gitdir/i" {
		return false
	}

	// A relative pattern matches at any depth, and a final slash matches all that is below.
	glob := filepath.ToSlash(expandHome(pattern))
	if !filepath.IsAbs(glob) {
		glob = "**/" + glob
	}
	if strings.HasSuffix(pattern, "/") {
		glob = strings.TrimSuffix(glob, "/") + "/**"
	}

	foldCase := kind == "gitdir/i"
	return globMatch(glob, filepath.ToSlash(gitDir), foldCase)
}

// userFile returns the path of one of git's files in the user's XDG folder.
func userFile(name string) string {
	configHome := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), expandHome("~/.config"))
	return filepath.Join(configHome, "git", name)
}

// expandHome replaces a leading "~/" with the home folder.
func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	return path
}
