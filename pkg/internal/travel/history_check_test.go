package travel

import (
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testenv"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol/codes"
)

func TestCheckCommitsRefusesUnsoundCommits(t *testing.T) {
	s := openScratch(t, testenv.Repo(t))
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
			_, err := s.CheckCommits(t.Context(), &Payload{Base: commitOf(s, c.entry)})
			expectCode(t, err, c.code)
		})
	}
}

func TestCheckCommitsRefusesWorkBelowACommittedLink(t *testing.T) {
	const modeLink = "120000"
	s := openScratch(t, testenv.Repo(t))
	linkTarget := must(s.writeObject("blob", []byte("..")))
	base := commitOf(s, rawEntry(modeLink, "l", linkTarget))

	check := func(files ...work.File) error {
		_, err := s.CheckCommits(t.Context(), &Payload{Base: base, State: &work.State{Work: files}})
		return err
	}
	belowLink := work.File{Path: "l/sub/file", Content: work.Content{Kind: work.Regular, Saved: true}}
	linkDeleted := work.File{Path: "l", Content: work.Content{Kind: work.Absent}}

	expectCode(t, check(belowLink), codes.BundleDamaged)
	expectCode(t, check(linkDeleted, belowLink), "")
}
