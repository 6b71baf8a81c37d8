package install

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

const (
	receiptsVersion = 1
	receiptsName    = "receipts.json"
	backupsName     = "backups"
	rewriteName     = "rewrite.json"
	lockName        = "install.lock"
)

// receipts is the file in [fsutil.StateDir] that records what is installed, so
// that an uninstall can undo it exactly. It holds copies of settings, so only
// its owner may read it. The JSON keys are a stored format.
type receipts struct {
	Version int `json:"version"`
	// ByPath has the receipt of each place under the place's real path.
	ByPath map[string]*receipt `json:"receipts"`
	// Programs are the paths under which the binary has been registered.
	Programs []string `json:"programs"`
	// Variables are those that have moved the user's places.
	Variables []variable `json:"variables,omitempty"`
	// NoHooks lists the clients whose hooks are to be left out, under each [setup.scopeKey].
	NoHooks map[string][]string `json:"no_hooks,omitempty"`
	// Auto has the percentage for a client that is set up later, under the same keys.
	Auto map[string]int `json:"auto,omitempty"`
	// CreatedFolders are the folders that we created. Each is removed once it is empty.
	CreatedFolders []string `json:"folders"`
	// BusyFolders are the folders that a run is writing in. If it is killed,
	// they tell the next run where to look for its temporary files.
	BusyFolders []string `json:"busy"`

	// dir is the state folder.
	dir string
	// onDisk is the file's content as it was last read or saved.
	onDisk []byte
	// unlock ends the lock. Only [receipts.open] sets it.
	unlock func()
}

// receipt says who uses a place and how it was before.
type receipt struct {
	Clients []string `json:"clients"`
	// Existed and Original describe a settings file before it held anything of ours. Of a
	// very large file, Original is an outline, and Written is empty so that it is never put back.
	Existed  bool   `json:"existed,omitempty"`
	Original []byte `json:"original,omitempty"`
	// Written has the hashes of the file as we wrote it. While the file has one of them,
	// nobody else has changed it.
	Written []string `json:"written,omitempty"`
	// Undo takes the place of those hashes for a very large file.
	Undo *undo `json:"undo,omitempty"`
	// Backup is the path of what [Options.Force] replaced.
	Backup string `json:"backup,omitempty"`
}

// undo turns a file as we wrote it back into its original, without a copy of the whole. The JSON
// keys are a stored format.
type undo struct {
	// Written is the hash of the file as we wrote it.
	Written string `json:"written"`
	// The original is that file's first Head bytes, Middle, and its last Tail bytes.
	Head   int    `json:"head"`
	Middle []byte `json:"middle"`
	Tail   int    `json:"tail"`
}

func newUndo(original, written []byte) *undo {
	head, tail := commonEnds(original, written)
	return &undo{Written: fsutil.Sum(written), Head: head, Middle: original[head : len(original)-tail], Tail: tail}
}

// names reports whether a client is among those that the place was installed for.
func (r *receipt) names(c client.Client) bool { return slices.Contains(r.Clients, c.Name) }

// recordOriginal starts the receipt afresh, for a settings file that held
// nothing of ours and whose document has now been edited.
func (r *receipt) recordOriginal(file settingsFile) {
	*r = receipt{Existed: file.exists(), Original: file.outline}
	if file.outline == nil {
		r.Original = file.data
		r.Written = []string{fsutil.Sum(file.doc.Bytes())}
		return
	}
	r.Undo = newUndo(file.data, file.doc.Bytes())
}

// recordUpdate notes a further edit of a settings file. It notes the hashes of the old
// content, file.data, and of the new, file.doc, since the run may be killed before it
// writes. Once somebody else has changed the file, it notes none.
func (r *receipt) recordUpdate(file settingsFile) {
	original, ok := r.originalOf(file.data)
	switch {
	case !ok:
		r.Written = nil
		r.Undo = nil
	case r.Undo != nil:
		r.Undo = newUndo(original, file.doc.Bytes())
	default:
		r.Written = []string{fsutil.Sum(file.data), fsutil.Sum(file.doc.Bytes())}
	}
}

// originalOf returns what a settings file with this content held before anything of ours. ok is
// false if somebody else has changed it since, so that the original cannot be put back without loss.
func (r *receipt) originalOf(content []byte) (original []byte, ok bool) {
	sum := fsutil.Sum(content)
	u := r.Undo
	switch {
	case u == nil || u.Written != sum:
		return r.Original, slices.Contains(r.Written, sum)
	case u.Head < 0 || u.Tail < 0 || u.Head > len(content)-u.Tail:
		return nil, false // The receipt is damaged.
	default:
		return slices.Concat(content[:u.Head], u.Middle, content[len(content)-u.Tail:]), true
	}
}

// newReceipts returns empty receipts for the state folder dir.
func newReceipts(dir string) *receipts { return &receipts{Version: receiptsVersion, dir: dir} }

// pathOf returns the path of a file or folder in the state folder.
func (rs *receipts) pathOf(name string) string { return filepath.Join(rs.dir, name) }

// read fills the receipts in from their file, if there is one. It takes no lock.
func (rs *receipts) read() (err error) {
	path := rs.pathOf(receiptsName)
	if rs.onDisk, err = os.ReadFile(path); err == nil {
		err = json.Unmarshal(rs.onDisk, rs)
	}

	// A newer format may fail to decode too, so its version is looked at first.
	if rs.Version > receiptsVersion {
		return publicError(message.Refused(codes.ReceiptsTooNew, "%s was written by a newer handoff", path).
			WithRemedy("upgrade this one"))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return publicError(message.Environment(codes.ReceiptsUnreadable,
			"cannot read the receipts in %s: %w", path, err).
			WithRemedy("delete the file and try again (uninstall finds handoff's entries without it)"))
	}

	if rs.ByPath == nil {
		rs.ByPath = map[string]*receipt{}
	}
	if rs.NoHooks == nil {
		rs.NoHooks = map[string][]string{}
	}
	if rs.Auto == nil {
		rs.Auto = map[string]int{}
	}
	maps.DeleteFunc(rs.ByPath, func(_ string, r *receipt) bool { return r == nil })
	return nil
}

// open takes the lock, reads the receipts, and undoes a [rewrite] that an earlier
// run left unfinished. Unless it fails, the caller must unlock them.
func (rs *receipts) open(ctx context.Context) error {
	unlock, created, err := lockState(ctx, rs.dir)
	if err != nil {
		return publicError(message.Environment(codes.IO, "cannot keep receipts in %s: %w", rs.dir, err).
			WithRemedy("make it writable, or set XDG_STATE_HOME"))
	}

	if err = rs.read(); err == nil {
		err = undoRewrite(rs.pathOf(rewriteName))
	}
	if err != nil {
		unlock()
		return err
	}
	rs.unlock = unlock
	rs.CreatedFolders = lists.AppendNew(rs.CreatedFolders, created...)
	return nil
}

// save writes the file, unless it already has that content.
func (rs *receipts) save() error {
	data, _ := json.MarshalIndent(rs, "", "  ") // Texts, bytes and numbers always encode.
	if bytes.Equal(data, rs.onDisk) {
		return nil
	}

	if err := writeFile(rs.pathOf(receiptsName), data, privateFileMode); err != nil {
		return ioError("save the receipts in %s: %w", rs.dir, err)
	}
	rs.onDisk = data
	return nil
}

// begin must come before the first step is applied. It removes what a killed
// run left, and saves the receipts with the folders that the steps will write
// in or create. If no step changes anything, it saves nothing.
func (rs *receipts) begin(steps []*step) error {
	for _, dir := range append(rs.BusyFolders, rs.dir, rs.pathOf(backupsName), rs.pathOf(fsutil.ProgramsName)) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if fsutil.IsTemp(entry.Name()) {
				_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
			}
		}
	}

	rs.BusyFolders = nil
	for _, s := range steps {
		if s.apply == nil {
			continue
		}
		dir := filepath.Dir(s.realPath)
		rs.BusyFolders = lists.AppendNew(rs.BusyFolders, dir)
		rs.CreatedFolders = lists.AppendNew(rs.CreatedFolders, missingFolders(dir)...)
	}

	if len(rs.BusyFolders) == 0 {
		return nil
	}
	return rs.save()
}

// finish must come after the last step. It drops the receipts and folders that
// are no longer needed, and saves the rest. If nothing is installed any more,
// it removes the hooks' notes, the program's copy, the receipts' file and the lock's too, and the state
// folder if we created it.
func (rs *receipts) finish() error {
	rs.BusyFolders = nil
	maps.DeleteFunc(rs.ByPath, func(path string, r *receipt) bool {
		// No place has a path any more once it has been moved and a link left behind.
		unused := len(r.Clients) == 0 || resolve(path) != path
		return unused && isAbsent(r.Backup)
	})
	removeIfEmpty(rs.pathOf(backupsName))
	rs.removeEmptyFolders()

	if len(rs.ByPath) > 0 {
		return rs.save()
	}

	// Other runs may go ahead as soon as the lock's file is gone; [lockState] says how
	// they cope with the removal of the folder.
	_ = os.RemoveAll(rs.pathOf(client.NotesName))
	_ = os.RemoveAll(rs.pathOf(fsutil.ProgramsName))
	err := os.Remove(rs.pathOf(receiptsName))
	if lock := rs.pathOf(lockName); os.Remove(lock) != nil {
		// Windows removes no open file. So this takes the lock from no run that has it meanwhile.
		rs.unlock()
		_ = os.Remove(lock)
	}
	rs.removeEmptyFolders()

	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return ioError("%w", err)
	}
	return nil
}

// removeEmptyFolders removes the empty ones among the folders that we created,
// inner ones first, and forgets those that are gone.
func (rs *receipts) removeEmptyFolders() {
	slices.Sort(rs.CreatedFolders)
	for _, dir := range slices.Backward(rs.CreatedFolders) {
		removeIfEmpty(dir)
	}
	rs.CreatedFolders = slices.DeleteFunc(rs.CreatedFolders, isAbsent)
}

// lockState takes the lock in the state folder dir, and returns the folders
// that it had to create for that.
//
// A run that leaves nothing installed removes the lock's file and the folders
// around it. No lock can guard the steps that lead to the lock itself, so any of
// them may be undone by that run, and they then start again from the first.
func lockState(ctx context.Context, dir string) (unlock func(), created []string, err error) {
	// This ends the attempts where the error is not a passing one, as when dir is a link that leads nowhere.
	const maxAttempts = 100
	for range maxAttempts {
		created = lists.AppendNew(created, missingFolders(dir)...)
		unlock, err = tryLock(ctx, dir)

		// A removal shows as "file exists" too: [os.MkdirAll] returns that for a folder that it could
		// not create because it was there, and that is gone when it looks again.
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return unlock, created, err
}

// tryLock creates the folder and the lock's file, and waits for the lock. It
// fails with [fs.ErrNotExist] if the file that it locked has been removed, since
// another run may by then hold a new file of that name.
func tryLock(ctx context.Context, dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, privateFolderMode); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	// While the file is open, no new file can take over its identity.
	file, err := root.OpenFile(lockName, os.O_RDWR|os.O_CREATE, privateFileMode)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	opened, err := file.Stat()
	if err != nil {
		return nil, err
	}

	unlock, err = fsutil.Lock(ctx, root, lockName)
	if err != nil {
		return nil, err
	}
	if current, err := os.Stat(filepath.Join(dir, lockName)); err != nil || !os.SameFile(opened, current) {
		unlock()
		return nil, cmp.Or(err, fs.ErrNotExist)
	}
	return unlock, nil
}
