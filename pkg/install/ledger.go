package install

import (
	"bytes"
	"context"
	"crypto/rand"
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
)

const (
	ledgerVersion = 1
	ledgerName    = "receipts.json"
	backupsName   = "backups"
)

// ledger is the receipts file. It holds copies of settings, so it is private.
type ledger struct {
	Version int `json:"version"`
	// Receipts has the places by their real paths.
	Receipts map[string]*receipt `json:"receipts"`
	// Programs are the paths under which the binary has been registered.
	Programs []string `json:"programs"`
	// Folders are those that we created. Each is removed once it is empty.
	Folders []string `json:"folders"`
	// Busy are the folders where a run that was killed may have left temporary files.
	Busy []string `json:"busy"`

	dir    string
	saved  []byte
	unlock func()
}

// receipt says who uses a place and how it was before.
type receipt struct {
	Clients []string `json:"clients"`
	// Existed and Original describe a settings file before it held anything of ours.
	Existed  bool   `json:"existed,omitempty"`
	Original []byte `json:"original,omitempty"`
	// Written has the digests of contents that differ from Original by our edits only.
	Written []string `json:"written,omitempty"`
	// Backup is the path of what Force displaced.
	Backup string `json:"backup,omitempty"`
}

func readLedger(dir string) (*ledger, error) {
	l := &ledger{Version: ledgerVersion, dir: dir}
	path := filepath.Join(dir, ledgerName)
	data, err := os.ReadFile(path)
	if err == nil {
		l.saved, err = data, json.Unmarshal(data, l)
	}
	switch {
	case l.Version > ledgerVersion:
		return nil, fail(handoff.Refused, "receipts-too-new", "%s was written by a newer handoff; upgrade this one", path)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, fail(handoff.Environment, "receipts-unreadable",
			"cannot read the receipts in %s: %v; delete the file and try again (uninstall finds handoff's entries without it)", path, err)
	case l.Receipts == nil:
		l.Receipts = map[string]*receipt{}
	}
	return l, nil
}

// openLedger takes the lock and reads the ledger. The caller must release it.
func openLedger(ctx context.Context, dir string) (*ledger, error) {
	unlock, created, err := lockState(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("cannot keep receipts in %s: %w; make it writable, or set XDG_STATE_HOME", dir, err)
	}

	l, err := readLedger(dir)
	if err != nil {
		unlock()
		return nil, err
	}
	l.unlock = unlock
	l.Folders = withNew(l.Folders, created...)
	return l, nil
}

func (l *ledger) release() {
	if l.unlock != nil {
		l.unlock()
	}
}

// receipt returns a place's receipt. finish drops one that names no client.
func (l *ledger) receipt(p *place) *receipt {
	if l.Receipts[p.real] == nil {
		l.Receipts[p.real] = &receipt{}
	}
	return l.Receipts[p.real]
}

// backupFor returns a new path to keep a place's content at.
func (l *ledger) backupFor(p *place) string {
	name := time.Now().Format("060102-1504-") + strings.ToLower(rand.Text()[:6]) + "-" + filepath.Base(p.real)
	return filepath.Join(l.dir, backupsName, name)
}

// begin records what the steps are about to do.
func (l *ledger) begin(steps []step) error {
	for _, dir := range append(l.Busy, l.dir, filepath.Join(l.dir, backupsName)) {
		sweep(dir)
	}
	l.Busy = nil
	for _, s := range steps {
		if dir := filepath.Dir(s.place.real); s.do != nil {
			l.Busy = withNew(l.Busy, dir)
			l.Folders = withNew(l.Folders, missingFolders(dir)...)
		}
	}
	if l.Busy == nil {
		return nil
	}
	return l.save()
}

// finish removes the folders that are no longer needed, and the ledger itself
// when nothing is installed.
func (l *ledger) finish() error {
	l.Busy = nil
	maps.DeleteFunc(l.Receipts, func(_ string, r *receipt) bool { return len(r.Clients) == 0 && !exists(r.Backup) })
	removeFolder(filepath.Join(l.dir, backupsName))
	l.removeFolders()
	if len(l.Receipts) > 0 {
		return l.save()
	}
	err := os.Remove(filepath.Join(l.dir, ledgerName))
	_ = os.Remove(filepath.Join(l.dir, lockName)) // Windows keeps an open file
	l.removeFolders()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (l *ledger) removeFolders() {
	slices.Sort(l.Folders)
	for _, dir := range slices.Backward(l.Folders) {
		removeFolder(dir)
	}
	l.Folders = slices.DeleteFunc(l.Folders, func(dir string) bool { return !exists(dir) })
}

func (l *ledger) save() error {
	data, err := json.MarshalIndent(l, "", "  ")
	if err != nil || bytes.Equal(data, l.saved) {
		return err
	}
	if err := writeFile(filepath.Join(l.dir, ledgerName), data, 0o600); err != nil {
		return fmt.Errorf("save the receipts in %s: %w", l.dir, err)
	}
	l.saved = data
	return nil
}
