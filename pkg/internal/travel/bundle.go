package travel

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/pkg/internal/git"
)

const (
	bundleFile     = "parcel.bundle"
	signatureV2    = "# v2 git bundle\n"
	signatureV3    = "# v3 git bundle\n"
	formatSHA256   = "@object-format=sha256"
	maxHeaderBytes = 1 << 20
)

// header is the text that a git bundle starts with.
type header struct {
	format git.Format
	// needs are the commits that the receiver must have.
	needs []string
	offer Offer
}

func (h header) String() string {
	text := signatureV2
	if h.format == git.SHA256 {
		text = signatureV3 + formatSHA256 + "\n"
	}
	for _, id := range h.needs {
		text += "-" + id + " \n"
	}
	return text + h.offer.Commit + " " + Ref(h.offer.ID) + "\n\n"
}

// parseHeader also returns the header's length, which is where the pack starts.
func parseHeader(file io.Reader) (h header, length int64, err error) {
	r := bufio.NewReader(io.LimitReader(file, maxHeaderBytes))
	line, _ := r.ReadString('\n')
	if line != signatureV2 && line != signatureV3 {
		return h, 0, refuse(Foreign, "it is not a git bundle; give the file that `handoff send --output` wrote, copied as binary")
	}
	for h.format, length = git.SHA1, int64(len(line)); ; {
		if line, err = r.ReadString('\n'); err != nil {
			return h, 0, damaged("the file is cut short")
		}
		length += int64(len(line))
		first, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		id, ours := idOf(ref)
		switch fresh := h.offer.ID == ""; {
		case line == "\n" && !fresh:
			return h, length, nil
		case first == formatSHA256 && fresh && h.needs == nil:
			h.format = git.SHA256
		case first == "@object-format=sha1":
		case strings.HasPrefix(first, "-") && h.format.IsID(first[1:]):
			h.needs = append(h.needs, first[1:])
		case ours && fresh && h.format.IsID(first):
			h.offer = Offer{id, first}
		default:
			return h, 0, notAHandoff()
		}
	}
}

// Bundle packs a sealed parcel with its history down to the commits that the
// receiver needs, and returns the size. It refuses what a receiver would.
func (d *Dock) Bundle(offer Offer, needs []string) (int64, error) {
	head := header{d.format, needs, offer}.String()
	if err := d.pack(bundleFile, head, append(negated(needs), offer.Commit), "--revs"); err != nil {
		return 0, err
	}
	f, err := os.Open(d.path(bundleFile))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	_, pack, err := inspect(f)
	if err != nil {
		return 0, err
	}
	return int64(len(head)) + pack.Size(), nil
}

// inspect checks a bundle's form and limits, without keeping any of its content.
func inspect(f *os.File) (header, *io.SectionReader, error) {
	info, err := f.Stat()
	if err != nil {
		return header{}, nil, err
	}
	h, start, err := parseHeader(io.NewSectionReader(f, 0, info.Size()))
	if err != nil {
		return h, nil, err
	} else if info.Size() > maxBundleBytes {
		return h, nil, tooLarge("the bundle", maxBundleBytes)
	}
	pack := func() *io.SectionReader { return io.NewSectionReader(f, start, info.Size()-start) }
	return h, pack(), checkPack(pack(), h.format)
}

// CheckOutput refuses a path that holds anything but a bundle of this handoff.
func CheckOutput(path, id string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err = os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("%w; make that folder, or give --output another", err)
		}
		return nil
	} else if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		if f, err := os.Open(path); err == nil {
			defer f.Close()
			if h, _, err := parseHeader(f); info.Size() == 0 || (err == nil && h.offer.ID == id) {
				return nil
			}
		}
	}
	return refuse(Occupied, "%s exists and is not a bundle of this handoff; give --output another name", path)
}

// Export puts what [Dock.Bundle] made at path: whole or not at all, and for its
// owner's eyes only.
func (d *Dock) Export(path, id string) error {
	src, err := os.Open(d.path(bundleFile))
	if err != nil {
		return err
	}
	defer src.Close()
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	temp := durable.TempName(filepath.Base(path))
	dst, err := dir.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	if err = errors.Join(err, durable.Sync(dst), dst.Close(), CheckOutput(path, id)); err != nil {
		_ = dir.Remove(temp)
		return err
	}
	if err := durable.Rename(dir, temp, filepath.Base(path)); err != nil {
		return err
	}
	return durable.SyncDir(dir, ".")
}

// Import brings a bundle's objects into the dock.
func (d *Dock) Import(f *os.File) (Offer, error) {
	h, pack, err := inspect(f)
	if err != nil {
		return h.offer, err
	} else if h.format != d.format {
		return h.offer, refuse(Foreign, "it comes from a repository with another object format (SHA-1 or SHA-256); receive it in a clone of that repository")
	}
	present, err := d.commits(h.needs)
	if err != nil {
		return h.offer, err
	}
	for _, id := range h.needs {
		if !present[id] {
			return h.offer, d.missingBase("commit " + git.Short(id))
		}
	}
	cmd := wary(d.git(nil, "index-pack", "--stdin", "--fix-thin"))
	if cmd.Stdin, cmd.Stderr = pack, d.progress; d.progress != nil {
		cmd.Args = append(cmd.Args, "-v")
	}
	if err = cmd.Run(d.ctx); exitCode(err) != 0 {
		err = refuse(Damaged, "git cannot unpack it:\n  %s\nCheck the free space in %s, or have it sent again.", said(err), os.TempDir())
	}
	return h.offer, err
}

func (d *Dock) missingBase(what string) error {
	fetch := "git fetch --all"
	if d.repo.Shallow() {
		fetch = "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"
	}
	return refuse(MissingBase, "the handoff builds on %s, which this clone lacks; if this is the right project, run `%s` and receive it again", what, fetch)
}
