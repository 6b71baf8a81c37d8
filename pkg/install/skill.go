package install

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/message"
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
	return fsutil.Sum(fmt.Appendf(nil, "%q", map[string]string(f))) + "\n"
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
func (p *place) compareSkill() (skillComparison, error) {
	want := p.wantedFiles(nil, true)
	if isAbsent(p.realPath) {
		return skillComparison{state: Missing, want: want}, nil
	}
	info, err := os.Stat(p.realPath)
	if fsutil.IsMissing(err) || (err == nil && !info.IsDir()) {
		return skillComparison{state: Foreign, want: want}, nil
	}

	have, stamp, err := readSkill(os.DirFS(p.realPath))
	if err != nil {
		return skillComparison{}, err
	}
	skill := skillComparison{have: have, want: p.wantedFiles(have, stamp != ""), stamped: stamp != ""}
	switch {
	case maps.Equal(have, skill.want):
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

// wantedFiles returns those of the place's skill or extension, given those that it has. If handoff is not on PATH
// or is copied, the commands in a skill that we place for the user have the binary's path. They then keep it.
func (p *place) wantedFiles(have skillFiles, isOurs bool) skillFiles {
	if u := p.uses[0]; u.part == Hooks {
		return p.setup.extension(u.client, have)
	}
	// The name came from the embedded files, and reading those cannot fail.
	source, _ := fs.Sub(p.setup.skills, filepath.Base(p.path))
	plain, _, _ := readSkill(source)

	withPath := skillFiles{}
	program := message.Arg(filepath.ToSlash(p.setup.Binary)) + " "
	for name, text := range plain {
		withPath[name] = strings.NewReplacer("`handoff ", "`"+program, "  handoff ", "  "+program).Replace(text)
	}
	needsPath := message.OnPath() == "" || p.setup.original != ""
	if p.setup.Scope == User && isOurs && (needsPath || maps.Equal(have, withPath)) {
		return withPath
	}
	return plain
}

// addSkill plans to place a skill or to bring it up to date. One that is
// edited or not ours is replaced only by force, and then with a backup.
func (s *step) addSkill() error {
	skill, err := s.compareSkill()
	if err != nil || (s.uses[0].updateOnly && !skill.stamped) {
		return err
	}
	if skill.state == Current {
		s.recordClients()
		s.Action = Unchanged
		return nil
	}
	if err := s.checkInsideProject(); err != nil {
		return err
	}

	switch {
	case skill.state == Missing:
		s.Action = Added
		s.receipt().Clients = nil // The clients of a copy that has gone do not hold this one in place.
	case skill.state == Outdated:
		s.Action = Updated
	case !s.setup.Force:
		return s.inTheWay(skill.state, "--force replaces")
	default:
		s.Action = Replaced
		s.planBackup()
	}
	if s.setup.DryRun && skill.state != Missing {
		s.Diff = skill.diff(s.path)
	}

	// An uninstall puts another's skill back, but not an edited copy of ours.
	if skill.state == Foreign {
		s.receipt().Backup = s.Backup
	}
	s.recordClients()
	s.apply = func() error { return s.writeSkill(skill.want) }
	return nil
}

// removeSkill plans to remove a skill that we placed, and to put back the one
// that it displaced. An edited one is removed only by force, and then with a backup.
func (s *step) removeSkill() error {
	skill, err := s.compareSkill()
	if err != nil {
		return err
	}
	action, err := s.removal()
	if err != nil {
		return err
	}

	switch {
	case skill.state == Foreign, skill.state == Missing && action != Restored:
		s.forget()
		return nil
	case s.keepIfShared():
		return nil
	case skill.state == Current && !skill.stamped:
		s.forget()
		s.Change = Change{Action: Kept, Reason: "another tool put it there, such as `npx skills`"}
		return nil
	}
	if err := s.checkInsideProject(); err != nil {
		return err
	}
	if skill.state == Edited {
		if !s.setup.Force {
			return s.inTheWay(skill.state, "--force removes")
		}
		s.planBackup()
	}

	s.Action = action
	s.apply = s.deleteSkill
	return nil
}

// writeSkill stamps a skill and puts it in the place. The folder is built beside it and
// then renamed, so no client sees half of it.
func (s *step) writeSkill(files skillFiles) error {
	temp := fsutil.TempName(s.realPath)
	defer os.RemoveAll(temp) //nolint:errcheck // the next run removes a leftover

	files[stampName] = files.stamp()
	for name, text := range files {
		if err := writeFile(filepath.Join(temp, filepath.FromSlash(name)), []byte(text), publicFileMode); err != nil {
			return err
		}
	}

	if err := s.clearSkill(); err != nil {
		return err
	}
	return move(temp, s.realPath)
}

// deleteSkill takes a skill away. It puts back the one that was displaced, or else
// removes the clients' links, which now lead nowhere.
func (s *step) deleteSkill() error {
	if err := s.clearSkill(); err != nil {
		return err
	}
	if s.Action == Restored {
		return move(s.receipt().Backup, s.realPath)
	}
	for _, u := range s.uses {
		if err := os.Remove(u.path); err != nil && !fsutil.IsMissing(err) {
			return err
		}
	}
	return nil
}

// clearSkill moves what is in the place to the step's backup, or deletes it if there is to be none.
func (s *step) clearSkill() error {
	if s.Backup != "" {
		return move(s.realPath, s.Backup)
	}
	return removeAtOnce(s.realPath)
}
