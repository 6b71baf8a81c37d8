package install

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

const (
	// stampName is a file in each skill that we place, with the digest of the
	// others. It arrives with the folder and is committed with it, so it tells an
	// older version from an edited one on any machine, with no receipt.
	stampName = ".installed-by-handoff"

	// maxSkillSize bounds how much of a folder is read. It is far above the size
	// of any skill of ours. Each file counts perFileSize more than it holds, so
	// that the number of files read is bounded too.
	maxSkillSize = 4 << 20
	perFileSize  = 1024
	// notRead stands for the content of a file past that bound, or not a regular one.
	notRead = "(not read)\n"
)

// skillFiles has the content of a skill's files, less its stamp, by slash-separated path.
type skillFiles map[string]string

// stamp returns the content of the stamp file for these files. Installed skills
// carry it, so the way that it is computed must not change.
func (f skillFiles) stamp() string {
	return digest(fmt.Appendf(nil, "%q", map[string]string(f))) + "\n"
}

// readSkill returns a folder's files, and its stamp or "" if it has none. It ignores two
// changes that are not a person's edits: CRLF from git, and the .DS_Store files of macOS.
func readSkill(folder fs.FS) (files skillFiles, stamp string, err error) {
	files = skillFiles{}
	var size int64
	err = fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() || entry.Name() == ".DS_Store" {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}

		size += info.Size() + perFileSize
		if size > maxSkillSize || !info.Mode().IsRegular() {
			files[path] = notRead
			return nil
		}

		data, err := fs.ReadFile(folder, path)
		files[path] = strings.ReplaceAll(string(data), "\r\n", "\n")
		return err
	})

	stamp = files[stampName]
	delete(files, stampName)
	return files, stamp, err
}

// skillNames lists the skills that we install.
func (j *job) skillNames() []string {
	entries, _ := fs.ReadDir(j.skills, ".") // Reading embedded files cannot fail.

	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// realSkillPath returns where a skill really is. A link to a copy that we placed
// is followed. Any other link is itself the place, so its target never changes.
func realSkillPath(path string) string {
	if !isAbsent(filepath.Join(path, stampName)) {
		return resolve(path)
	}
	return resolveParent(path)
}

// skillComparison is what a skill's place holds, beside what it should hold.
type skillComparison struct {
	state State
	have  skillFiles
	want  skillFiles
	// stamped says that the folder has our stamp, so we placed it.
	stamped bool
}

// compareSkill compares a skill's place with the skill that we would put there.
// A file, or a link that leads to no folder, is [Foreign].
func (j *job) compareSkill(p *place) (skillComparison, error) {
	source, _ := fs.Sub(j.skills, p.skill) // The name came from there.
	want, _, err := readSkill(source)
	if err != nil {
		return skillComparison{}, err
	}

	if isAbsent(p.realPath) {
		return skillComparison{state: Missing, want: want}, nil
	}
	info, err := os.Stat(p.realPath)
	if meansAbsent(err) || (err == nil && !info.IsDir()) {
		return skillComparison{state: Foreign, want: want}, nil
	}

	have, stamp, err := readSkill(os.DirFS(p.realPath))
	if err != nil {
		return skillComparison{}, err
	}
	skill := skillComparison{have: have, want: want, stamped: stamp != ""}
	switch {
	case maps.Equal(have, want):
		skill.state = Current
	case stamp == have.stamp():
		skill.state = Outdated
	case skill.stamped:
		skill.state = Edited
	default:
		skill.state = Foreign
	}
	return skill, nil
}

// writeSkill puts a stamped skill at path. What was there is moved to backup, or
// deleted if backup is empty. The folder is built beside its place and then
// renamed, so no client sees half of it.
func writeSkill(path string, files skillFiles, backup string) error {
	temp := fsutil.TempName(path)
	defer os.RemoveAll(temp) //nolint:errcheck // the next run removes a leftover

	stamped := maps.Clone(files)
	stamped[stampName] = files.stamp()
	for name, text := range stamped {
		if err := writeFile(filepath.Join(temp, filepath.FromSlash(name)), []byte(text), publicFileMode); err != nil {
			return err
		}
	}

	if err := removeSkill(path, backup); err != nil {
		return err
	}
	return move(temp, path)
}

// removeSkill moves what is at path to backup, or deletes it if backup is empty.
func removeSkill(path, backup string) error {
	if backup != "" {
		return move(path, backup)
	}
	return removeAtOnce(path)
}
