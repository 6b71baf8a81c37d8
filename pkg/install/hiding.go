package install

import (
	"fmt"
	"slices"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/protocol/codes"
)

// hiding says that a file or folder of ours keeps a client from reading one of the user's, or
// would if we created it.
type hiding struct {
	client client.Client
	// cover is ours, and hidden is the user's.
	cover, hidden string
	// owner is that of cover, and never [theirs].
	owner ownership
}

// findHiding returns what a place, or a folder around it, hides from any client. It returns nil if
// that is nothing. A client need not be in the job, as one client's file may hide another's.
func (j *job) findHiding(p *place) (*hiding, error) {
	for _, c := range client.All() {
		for _, choice := range c.Choices {
			for _, u := range p.uses {
				if h, err := j.hidingIn(c, choice, u.path); h != nil || err != nil {
					return h, err
				}
			}
		}
	}
	return nil, nil
}

// hidingIn is [job.findHiding] for one choice, and one of the place's names.
func (j *job) hidingIn(c client.Client, choice client.Choice, path string) (*hiding, error) {
	entries := j.entriesOf(choice)
	own := indexOfHolder(entries, path)
	if own < 0 {
		return nil, nil
	}

	entries = append(entries, j.entriesAbove(choice)...)
	rival, err := findRival(entries, own)
	if err != nil || rival < own {
		return nil, err
	}
	owner, err := j.ownerOf(c, entries[own])
	if err != nil || owner == theirs {
		return nil, err
	}
	return &hiding{client: c, cover: entries[own], hidden: entries[rival], owner: owner}, nil
}

// refusal returns the error for a place that cannot be created.
func (h hiding) refusal() error {
	return placeErrorf(codes.SettingsHidden,
		"handoff is not set up in %s, which would hide %s from %s; "+
			"move what that holds to %[1]s and try again, or use --scope user",
		h.cover, h.hidden, h.client.Title)
}

// report returns the error for a cover that exists. installCommand mends one that is only ours.
func (h hiding) report(installCommand string) error {
	remedy := "handoff created it, and `" + installCommand + "` takes it away"
	if h.owner == mixed {
		remedy = "it holds more than handoff's entries, so merge the two by hand and delete one"
	}
	return placeErrorf(codes.SettingsHidden, "%s hides %s from %s; %s", h.cover, h.hidden, h.client.Title, remedy)
}

// planInstall plans a place's part of an install. A place that would hide the user's settings is
// not created, and is taken away if an earlier install created it.
func (j *job) planInstall(p *place) error {
	for _, u := range p.uses {
		if u.err != nil {
			return u.err
		}
	}
	h, err := j.findHiding(p)
	if err != nil {
		return err
	}
	if h != nil && h.owner == onlyOurs {
		return j.planUnhiding(p, *h)
	}

	if h != nil {
		j.reportOnce(newProblem(p, severityError, h.report("")))
	}
	if p.isSkill() {
		return j.planSkillInstall(p)
	}
	return j.planSettingsInstall(p)
}

// warnOfLastingHiding warns of a place that an uninstall leaves, and that goes on hiding the user's settings.
func (j *job) warnOfLastingHiding(p *place) {
	// What keeps this from being told also fails the removal, which says so.
	if h, err := j.findHiding(p); err == nil && h != nil && h.owner == mixed {
		j.reportOnce(newProblem(p, severityWarning, h.report("")))
	}
}

// planUnhiding plans to remove a place that is only ours, and reports the uses that have no other.
func (j *job) planUnhiding(p *place, h hiding) error {
	homeless := &place{path: h.cover, uses: usesToInstall(slices.Clone(p.uses), nil)}
	if len(homeless.uses) > 0 {
		j.reportOnce(newProblem(homeless, severityError, h.refusal()))
	}
	if isAbsent(p.realPath) {
		return nil
	}
	if err := j.checkInsideProject(p); err != nil {
		return err
	}

	r := j.receipts.of(p)
	change := Change{Action: Removed, Reason: fmt.Sprintf("it hid %s from %s", h.hidden, h.client.Title)}
	for _, c := range client.All() {
		if slices.Contains(r.Clients, c.Name) && !slices.Contains(p.clients(), c.Name) {
			change.Reason += ", and " + c.Title + " loses the server with it"
		}
	}
	if p.isSkill() {
		j.addStep(p, change, func() error { return removeAtOnce(p.realPath) })
		return nil
	}

	file, err := readSettings(p)
	if err != nil {
		return err
	}
	change.Diff = j.settingsDiff(p, file.data, nil)
	if _, unedited := r.originalOf(file.data); !unedited {
		change.Backup = j.receipts.newBackupPath(p) // The user may have added to our entry.
	}
	j.addStep(p, change, func() error {
		if err := backUp(file, change.Backup); err != nil {
			return err
		}
		return deleteSettings(p, file)
	})
	return nil
}

// hidingProblem returns the problem with a client's place that hides the user's settings now.
func (j *job) hidingProblem(p *place, c client.Client) (Problem, bool) {
	if isAbsent(p.realPath) {
		return Problem{}, false
	}
	h, err := j.findHiding(p)
	if err != nil {
		return newProblem(p, severityError, err), true
	}
	if h == nil {
		return Problem{}, false
	}

	// The client whose settings are hidden may keep its entry, in those.
	if slices.Contains(j.receipts.of(p).Clients, h.client.Name) {
		c = h.client
	}
	return newProblem(&place{path: h.cover, uses: p.uses}, severityError, h.report(j.installCommand(c))), true
}
