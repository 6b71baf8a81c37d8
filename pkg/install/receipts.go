package install

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol/codes"
)

const (
	receiptsVersion = 1
	receiptsName    = "receipts.json"
	backupsName     = "backups"
)

// receipts is the file in [client.StateDir] that records what is installed, so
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
	// CreatedFolders are the folders that we created. Each is removed once it is empty.
	CreatedFolders []string `json:"folders"`
	// BusyFolders are the folders that a run is writing in. If it is killed,
	// they tell the next run where to look for its temporary files.
	BusyFolders []string `json:"busy"`

	// dir is the state folder.
	dir string
	// onDisk is the file's content as it was last read or saved.
	onDisk []byte
	// unlock ends the lock. Only [openReceipts] sets it.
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

func (r *receipt) addClients(p *place) { r.Clients = appendNew(r.Clients, p.clients()...) }

// recordOriginal starts the receipt afresh, for a settings file that held
// nothing of ours and whose document has now been edited.
func (r *receipt) recordOriginal(file settingsFile) {
	*r = receipt{Existed: file.exists(), Original: file.outline}
	if file.outline == nil {
		r.Original = file.data
		r.Written = []string{digest(file.doc.Bytes())}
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
		r.Written = []string{digest(file.data), digest(file.doc.Bytes())}
	}
}

// originalOf returns what a settings file with this content held before anything of ours. ok is
// false if somebody else has changed it since, so that the original cannot be put back without loss.
func (r *receipt) originalOf(content []byte) (original []byte, ok bool) {
	sum := digest(content)
	if r.Undo != nil && r.Undo.Written == sum {
		return r.Undo.apply(content)
	}
	return r.Original, slices.Contains(r.Written, sum)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// readReceipts reads the receipts in the state folder dir, without the lock.
// If there is no file, they are empty.
func readReceipts(dir string) (*receipts, error) {
	rs := &receipts{Version: receiptsVersion, dir: dir}
	err := rs.load()

	// A newer format may fail to decode too, so its version is looked at first.
	if rs.Version > receiptsVersion {
		return nil, newError(handoff.Refused, codes.ReceiptsTooNew,
			fmt.Errorf("%s was written by a newer handoff", rs.path()), "upgrade this one")
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, newError(handoff.Environment, codes.ReceiptsUnreadable,
			fmt.Errorf("cannot read the receipts in %s: %w", rs.path(), err),
			"delete the file and try again (uninstall finds handoff's entries without it)")
	}

	if rs.ByPath == nil {
		rs.ByPath = map[string]*receipt{}
	}
	maps.DeleteFunc(rs.ByPath, func(_ string, r *receipt) bool { return r == nil })
	return rs, nil
}

// openReceipts takes the lock and reads the receipts. The caller must unlock them.
func openReceipts(ctx context.Context, dir string) (*receipts, error) {
	unlock, created, err := lockState(ctx, dir)
	if err != nil {
		return nil, newError(handoff.Environment, codes.IO,
			fmt.Errorf("cannot keep receipts in %s: %w", dir, err), "make it writable, or set XDG_STATE_HOME")
	}

	rs, err := readReceipts(dir)
	if err != nil {
		unlock()
		return nil, err
	}
	rs.unlock = unlock
	rs.CreatedFolders = appendNew(rs.CreatedFolders, created...)
	return rs, nil
}

func (rs *receipts) path() string { return filepath.Join(rs.dir, receiptsName) }

func (rs *receipts) backupsDir() string { return filepath.Join(rs.dir, backupsName) }

func (rs *receipts) load() error {
	data, err := os.ReadFile(rs.path())
	if err != nil {
		return err
	}
	rs.onDisk = data
	return json.Unmarshal(data, rs)
}

// save writes the file, unless it already has that content.
func (rs *receipts) save() error {
	data, err := json.MarshalIndent(rs, "", "  ")
	if err != nil {
		return ioError("%w", err)
	}
	if bytes.Equal(data, rs.onDisk) {
		return nil
	}

	if err := writeFile(rs.path(), data, privateFileMode); err != nil {
		return ioError("save the receipts in %s: %w", rs.dir, err)
	}
	rs.onDisk = data
	return nil
}

// of returns a place's receipt for the caller to change. If there is none, it
// adds an empty one, which [receipts.finish] drops unless it has been filled in.
func (rs *receipts) of(p *place) *receipt {
	if rs.ByPath[p.realPath] == nil {
		rs.ByPath[p.realPath] = &receipt{}
	}
	return rs.ByPath[p.realPath]
}

// forget empties a place's receipt, for a place that holds nothing of ours.
func (rs *receipts) forget(p *place) { rs.ByPath[p.realPath] = &receipt{} }

// newBackupPath returns an unused path to keep a place's content at.
func (rs *receipts) newBackupPath(p *place) string {
	const randomLength = 6
	minute := time.Now().Format("060102-1504")
	random := strings.ToLower(rand.Text()[:randomLength])
	return filepath.Join(rs.backupsDir(), minute+"-"+random+"-"+filepath.Base(p.realPath))
}

// begin must come before the first step is applied. It removes what a killed
// run left, and saves the receipts with the folders that the steps will write
// in or create. If no step changes anything, it saves nothing.
func (rs *receipts) begin(steps []step) error {
	for _, dir := range append(rs.BusyFolders, rs.dir, rs.backupsDir()) {
		removeTemporaries(dir)
	}

	rs.BusyFolders = nil
	for _, s := range steps {
		if s.apply == nil {
			continue
		}
		dir := filepath.Dir(s.place.realPath)
		rs.BusyFolders = appendNew(rs.BusyFolders, dir)
		rs.CreatedFolders = appendNew(rs.CreatedFolders, missingFolders(dir)...)
	}

	if len(rs.BusyFolders) == 0 {
		return nil
	}
	return rs.save()
}

// finish must come after the last step. It drops the receipts and folders that
// are no longer needed, and saves the rest. If nothing is installed any more,
// it removes the receipts' file and the lock's too.
func (rs *receipts) finish() error {
	rs.BusyFolders = nil
	maps.DeleteFunc(rs.ByPath, func(path string, r *receipt) bool {
		// No place has a path any more once it has been moved and a link left behind.
		unused := len(r.Clients) == 0 || resolve(path) != path
		return unused && isAbsent(r.Backup)
	})
	removeIfEmpty(rs.backupsDir())
	rs.removeEmptyFolders()

	if len(rs.ByPath) > 0 {
		return rs.save()
	}
	return rs.removeState()
}

// removeState removes the receipts' file and the lock's, and then the state
// folder if we created it. Other runs may go ahead as soon as the lock's file
// is gone; [lockState] says how they cope with the folder's removal.
func (rs *receipts) removeState() error {
	err := os.Remove(rs.path())
	if lock := filepath.Join(rs.dir, lockName); os.Remove(lock) != nil {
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
