package install

import (
	"os"

	"github.com/handoff/handoff/protocol/codes"
)

// planSkillInstall plans to place a skill or to bring it up to date. One that is
// edited or not ours is replaced only by force, and then with a backup.
func (j *job) planSkillInstall(p *place) error {
	skill, err := j.compareSkill(p)
	if err != nil {
		return err
	}

	r := j.receipts.of(p)
	if skill.state == Current {
		r.addClients(p)
		j.addStep(p, Change{Action: Unchanged}, nil)
		return nil
	}
	if err := j.checkInsideProject(p); err != nil {
		return err
	}

	var change Change
	switch skill.state {
	case Missing:
		change.Action = Added
		r.Clients = nil // The clients of a copy that has gone do not hold this one in place.
	case Outdated:
		change.Action = Updated
	default:
		if !j.Force {
			return skillInTheWay(p, skill.state, "--force replaces")
		}
		change.Action = Replaced
		change.Backup = j.receipts.newBackupPath(p)
	}
	if skill.state != Missing {
		change.Diff = j.skillDiff(p.path, skill)
	}

	// An uninstall puts another's skill back, but not an edited copy of ours.
	if skill.state == Foreign {
		r.Backup = change.Backup
	}
	r.addClients(p)
	j.addStep(p, change, func() error { return writeSkill(p.realPath, skill.want, change.Backup) })
	return nil
}

// planSkillRemoval plans to remove a skill that we placed, and to put back the
// one that it displaced. An edited one is removed only by force, and then with
// a backup.
func (j *job) planSkillRemoval(p *place) error {
	skill, err := j.compareSkill(p)
	if err != nil {
		return err
	}
	displaced := j.receipts.of(p).Backup
	mustRestore, err := exists(displaced)
	if err != nil {
		return err
	}

	if skill.state == Foreign || (skill.state == Missing && !mustRestore) {
		j.receipts.forget(p)
		return nil
	}
	if j.keepIfShared(p) {
		return nil
	}
	if skill.state == Current && !skill.stamped {
		j.receipts.forget(p)
		j.addStep(p, Change{Action: Kept, Reason: "another tool put it there, such as `npx skills`"}, nil)
		return nil
	}
	if err := j.checkInsideProject(p); err != nil {
		return err
	}

	change := Change{Action: Removed}
	if mustRestore {
		change.Action = Restored
	}
	if skill.state == Edited {
		if !j.Force {
			return skillInTheWay(p, skill.state, "--force removes")
		}
		change.Backup = j.receipts.newBackupPath(p)
	}

	j.addStep(p, change, func() error {
		if err := removeSkill(p.realPath, change.Backup); err != nil {
			return err
		}
		if mustRestore {
			return move(displaced, p.realPath)
		}
		return removeLinksTo(p)
	})
	return nil
}

// removeLinksTo removes the clients' links to a skill. The skill must be gone,
// so that they lead nowhere.
func removeLinksTo(p *place) error {
	for _, u := range p.uses {
		if err := os.Remove(u.path); err != nil && !meansAbsent(err) {
			return err
		}
	}
	return nil
}

// skillInTheWay returns the error for a skill that is [Edited] or [Foreign].
// remedy names the flag or command and what it does, as in "--force replaces".
func skillInTheWay(p *place, state State, remedy string) error {
	if state == Edited {
		return placeErrorf(codes.SkillEdited,
			"%s has been edited, so it is left alone; %s it and keeps a backup", p.path, remedy)
	}
	return placeErrorf(codes.SkillForeign,
		"%s is another skill of the same name, so it is left alone; %s it and keeps a backup", p.path, remedy)
}
