package transfer

import (
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

func TestCheckCommitsRefusesUnsoundCommits(t *testing.T) {
	s := scratchOver(t, testenv.Repo(t))
	blobID := must(s.writeObject("blob", []byte("x")))

	cases := map[string]struct {
		entry string
		code  codes.Code
	}{
		"sound":          {entry: rawEntry(modeFile, "file", blobID)},
		"into .git":      {entry: rawEntry(modeFile, ".GIT", blobID), code: codes.BundleDamaged},
		"upward":         {entry: rawEntry(modeFile, "..", blobID), code: codes.BundleDamaged},
		"a missing blob": {entry: rawEntry(modeFile, "file", strings.Repeat("1", 40)), code: codes.BaseMissing},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := s.checkCommits(t.Context(), &payload{base: commitOf(s, c.entry)})
			expectCode(t, err, c.code)
		})
	}
}

func TestCheckCommitsRefusesWorkBelowACommittedLink(t *testing.T) {
	const modeLink = "120000"
	s := scratchOver(t, testenv.Repo(t))
	linkTarget := must(s.writeObject("blob", []byte("..")))
	base := commitOf(s, rawEntry(modeLink, "l", linkTarget))

	check := func(files ...changes.File) error {
		_, err := s.checkCommits(t.Context(), &payload{base: base, state: &changes.State{Work: files}})
		return err
	}
	belowLink := changes.File{Path: "l/sub/file", Content: changes.Content{Kind: changes.Regular, Saved: true}}
	linkDeleted := changes.File{Path: "l", Content: changes.Content{Kind: changes.Absent}}

	expectCode(t, check(belowLink), codes.BundleDamaged)
	expectCode(t, check(linkDeleted, belowLink), "")
}
