package git

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
)

// maxIncludeDepth is how deep git follows files that include one another.
const maxIncludeDepth = 10

// configReader finds git's configuration where there is no git to ask. It fails on
// whatever it might read otherwise than git does.
type configReader struct {
	repo     *Repo
	settings Settings
	// remoteURLs are those that an earlier pass has found, as an include may depend on them.
	remoteURLs []string
}

// readSettings reads the configuration in git's order, in which the last value wins.
func readSettings(r *Repo) (Settings, error) {
	if os.Getenv("GIT_CONFIG_PARAMETERS") != "" {
		return nil, errors.New("options were given with `git -c`")
	}
	first := &configReader{repo: r, settings: Settings{}}
	if err := first.readAll(); err != nil {
		return nil, err
	}

	second := &configReader{repo: r, settings: Settings{}}
	for key, values := range first.settings {
		if strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, ".url") {
			second.remoteURLs = append(second.remoteURLs, values...)
		}
	}
	return second.settings, second.readAll()
}

func (c *configReader) readAll() error {
	shared := []string{userFile("config"), inHome(".gitconfig")}
	if global, isSet := os.LookupEnv("GIT_CONFIG_GLOBAL"); isSet {
		shared = []string{global}
	}
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		shared = slices.Insert(shared, 0, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	for _, file := range shared {
		// Git goes on without a file of these that the user may not read.
		if err := c.addFile(file, 0); err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	err := c.addFile(filepath.Join(c.repo.CommonDir, "config"), 0)
	if err == nil && c.settings.Enabled("extensions.worktreeconfig", false) {
		err = c.addFile(filepath.Join(c.repo.GitDir, "config.worktree"), 0)
	}
	return cmp.Or(err, c.addEnvironment())
}

func (c *configReader) addEnvironment() error {
	count, err := strconv.Atoi(cmp.Or(os.Getenv("GIT_CONFIG_COUNT"), "0"))
	if err != nil {
		return fmt.Errorf("GIT_CONFIG_COUNT: %w", err)
	}
	for i := range count {
		key := os.Getenv("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		first, last := strings.Index(key, "."), strings.LastIndex(key, ".")
		if first < 0 {
			return fmt.Errorf("GIT_CONFIG_KEY_%d names no option", i)
		}
		key = strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
		if err := c.add(option{key: key, value: os.Getenv("GIT_CONFIG_VALUE_" + strconv.Itoa(i))}, "", 0); err != nil {
			return err
		}
	}
	return nil
}

// addFile adds the options of a file, if it exists. The depth counts the includes that led to it.
func (c *configReader) addFile(file string, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("the includes that lead to %s are too deep", file)
	}
	text, err := readIfPresent(file)
	if err != nil {
		return err
	}
	options, err := parseConfig(text)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	for _, o := range options {
		if err := c.add(o, filepath.Dir(file), depth); err != nil {
			return fmt.Errorf("%s: %s", file, err.Error()) // not wrapped, as git passes over no include
		}
	}
	return nil
}

// add adds an option of a file in the folder dir, and what it includes.
func (c *configReader) add(o option, dir string, depth int) (err error) {
	c.settings[o.key] = append(c.settings[o.key], o.value)

	section, isPath := strings.CutSuffix(o.key, ".path")
	includes := isPath && section == "include"
	if condition, isConditional := strings.CutPrefix(section, "includeif."); isPath && isConditional {
		includes, err = c.holds(condition, dir)
	}
	if !includes || err != nil {
		return err
	}
	file, err := expandPath(o.value, dir)
	if err != nil {
		return err
	}
	return c.addFile(file, depth+1)
}

// holds evaluates the condition of an include in the folder dir.
func (c *configReader) holds(condition, dir string) (bool, error) {
	kind, pattern, _ := strings.Cut(condition, ":")
	urlPattern, isAboutURL := strings.CutPrefix(condition, "hasconfig:remote.*.url:")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	switch {
	case isAboutURL:
		return slices.ContainsFunc(c.remoteURLs, newGlob(urlPattern, false)), nil
	case kind == "onbranch":
		head, err := readIfPresent(filepath.Join(c.repo.GitDir, "HEAD"))
		branch, isBranch := strings.CutPrefix(strings.TrimSpace(head), "ref: refs/heads/")
		return isBranch && newGlob(pattern, false)(branch), err
	case kind == "gitdir", kind == "gitdir/i":
		return c.gitDirMatches(pattern, dir, kind == "gitdir/i")
	}
	return false, fmt.Errorf("the condition %q is not known", condition)
}

func (c *configReader) gitDirMatches(pattern, dir string, foldCase bool) (bool, error) {
	// Git resolves the links in the folder that a pattern starts from.
	start, rest, _ := strings.Cut(pattern, "/")
	if start == "." || strings.HasPrefix(start, "~") || start == "%(prefix)" {
		folder, err := expandPath(start+"/", dir)
		if err == nil {
			folder, err = filepath.EvalSymlinks(folder)
		}
		if err != nil {
			return false, err
		}
		pattern = strings.TrimSuffix(filepath.ToSlash(folder), "/") + "/" + rest
	} else if !filepath.IsAbs(pattern) {
		pattern = "**/" + pattern
	}
	return newGlob(pattern, foldCase)(filepath.ToSlash(c.repo.GitDir)), nil
}

// fileOption returns the path in an option, or else that of the named file in the user's XDG folder.
func (r *Repo) fileOption(config Settings, key, name string) (string, error) {
	switch {
	case config[key] == nil:
		return userFile(name), nil
	case config.value(key) == "":
		return "", nil
	}
	return expandPath(config.value(key), r.Top)
}

// expandPath makes the path in an option absolute. A relative one starts at dir.
func expandPath(path, dir string) (string, error) {
	rest, isInHome := strings.CutPrefix(path, "~/")
	switch {
	case isInHome:
		return inHome(rest), nil
	case strings.HasPrefix(path, "~"), strings.HasPrefix(path, "%(prefix)/"), strings.HasPrefix(path, ":("):
		return "", fmt.Errorf("only git can expand the path %q", path)
	}
	return absolute(path, dir), nil
}

// userFile returns the path of one of git's files in the user's XDG folder.
func userFile(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), inHome(".config")), "git", name)
}

func inHome(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("HOME"), os.Getenv("USERPROFILE"), string(filepath.Separator)), name)
}

// byteOrderMark may start any of git's text files, and git skips it.
const byteOrderMark = "\ufeff"

// option is one line of a configuration file. Its key is as in [Settings].
type option struct{ key, value string }

// The parts of a configuration file's syntax.
const (
	sectionSyntax = `\[(?P<section>[\w.-]+)(?:[ \t]+(?P<subsection>"(?:[^"\\\n]|\\.)*"))?\]`
	escapeSyntax  = `\\[\nntb"\\]`
	valueSyntax   = `(?:` + escapeSyntax + `|"(?:` + escapeSyntax + `|[^"\\\n])*"|[^"\\\n#;])*`
	optionSyntax  = `(?P<name>[A-Za-z][A-Za-z0-9-]*)[ \t]*(?:(?P<value>=` + valueSyntax + `)(?:[#;].*)?)?(?:\n|$)`
)

// configItem matches what may come next in a configuration file: white space, a comment, a
// section with any subsection, or a name with any value.
var configItem = message.Pattern(`^(?:\s+|[#;].*|` + sectionSyntax + `|` + optionSyntax + `)`)

// valueMargin matches what stands around a value and adds nothing to it. Before its first character, those are also
// continued lines and empty quotations.
var valueMargin = message.Pattern(`^=(?:[[:space:]]|\\\n|"(?:\\\n)*")*|[ \t\r\v\f]+$`)

// parseConfig reads the syntax of git-config(1). go-git's parser loses the order of the options, takes an
// empty value for a missing one, and refuses both [section.subsection] and a file that is not UTF-8.
func parseConfig(text string) (options []option, err error) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n")
	unquote := strings.NewReplacer("\\\n", "", `\n`, "\n", `\t`, "\t", `\b`, "\b", `\"`, `"`, `\\`, `\`, `"`, "")
	prefix := ""
	for rest := text; rest != ""; {
		match := configItem().FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf("line %d cannot be read", 1+strings.Count(strings.TrimSuffix(text, rest), "\n"))
		}
		rest = rest[len(match[0]):]

		group := func(name string) string { return match[configItem().SubexpIndex(name)] }
		switch {
		case group("subsection") != "":
			subsection := strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\`, "", `"`, "").Replace(group("subsection"))
			prefix = strings.ToLower(group("section")) + "." + subsection + "."
		case group("section") != "":
			prefix = strings.ToLower(group("section")) + "."
		case group("name") != "":
			value := unquote.Replace(valueMargin().ReplaceAllString(cmp.Or(group("value"), "true"), ""))
			options = append(options, option{key: prefix + strings.ToLower(group("name")), value: value})
		}
	}
	return options, nil
}
