package git_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
)

func TestACloneReadsTheObjectsThatItBorrows(t *testing.T) {
	// The first commit is packed, and the second is loose.
	const history = "git repack -adq; echo x >>a; git commit -qam edit\n"
	const list = " >w/.git/objects/info/alternates"

	for name, script := range map[string]string{
		"absolute":  `git clone -q --shared . w`,
		"reference": `git clone -q --no-local --reference . . w`,
		"relative":  `git clone -q --shared . w; echo ../../../.git/objects` + list,
		"chain":     `git clone -q --shared . u; git clone -q --shared u v; git clone -q --shared v w`,
		"relative chain": `git clone -q --shared . v; git clone -q --shared v w
			echo ../../../.git/objects >v/.git/objects/info/alternates; echo ../../../v/.git/objects` + list,
		"loop":         `git clone -q --shared . w; echo ../../w/.git/objects >.git/objects/info/alternates`,
		"another name": `git clone -q --shared . w; mv .git/objects pool; echo ../../../pool` + list,
		"comment and quotes": `git clone -q --shared . w
			printf '%s\n' '# a comment' '' '"../../../.git/\157bjects"'` + list,
		"worktree": `git clone -q --shared . v; git -C v worktree add -q ../w`,
	} {
		t.Run(name, func(t *testing.T) { checkBorrowed(t, filepath.Join(setUp(t, history+script), "w")) })
	}
}

func checkBorrowed(t *testing.T, dir string) {
	ctx := t.Context()
	h := history{dir: dir}
	first, second := h.id(t, "HEAD~"), h.id(t, "HEAD")
	want := must(reader(t, dir, git.System).Commits(ctx, first, second))

	for _, engine := range engines {
		r := reader(t, dir, engine)
		expectEqual(t, "entries", len(must(r.Status(ctx)).Entries), 0)
		expectEqual(t, "commits", must(r.Commits(ctx, first, second)), want)
		expectEqual(t, "packed commit", must(r.Resolve(ctx, first[:7])), first)
		expectEqual(t, "loose commit", must(r.Resolve(ctx, second[:7])), second)
		if _, err := r.Resolve(ctx, missingID); !errors.Is(err, git.ErrUnknownCommit) {
			t.Errorf("%s: a missing commit gives %v", engine, err)
		}

		var text string
		err := r.Blobs(ctx, []string{h.id(t, "HEAD:b")}, 100, func(_ string, data []byte) { text = string(data) })
		if err != nil || text != "b\n" {
			t.Errorf("%s: the blob is %q, %v", engine, text, err)
		}
	}
}

func TestAFolderOfObjectsThatIsGoneIsPassedOver(t *testing.T) {
	dir := setUp(t, `echo ../../gone >.git/objects/info/alternates`)
	head := must(reader(t, dir, git.System).Status(t.Context())).Commit
	for _, engine := range engines {
		expectEqual(t, engine, must(reader(t, dir, engine).Resolve(t.Context(), head[:7])), head)
	}
}
