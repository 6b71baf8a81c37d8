package transcript

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// belongs reports whether a conversation started in dir is one of the workspace
// root. A repository or store in between makes it another workspace's.
func belongs(root, dir string) bool {
	want, err := os.Stat(root)
	if err != nil || !filepath.IsAbs(dir) {
		return false
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for ; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, want) {
			return true
		}
		if dir == filepath.Dir(dir) || exists(dir, ".git") || exists(dir, ".agent/handoff") {
			return false
		}
	}
}

// placeBySlug returns the workspace root or the subfolder that a client's slug
// stands for. The slug of app/web is also that of a neighbour app-web, so a
// subfolder counts only if no such neighbour exists.
func placeBySlug(name, root string) string {
	want := slug(name)
	if want == slug(root) {
		return root
	} else if !strings.HasPrefix(want, slug(root)+"-") {
		return ""
	}
	found := withSlug(filepath.Dir(root), want)
	if len(found) == 0 || slices.ContainsFunc(found, func(dir string) bool { return !within(root, dir) }) {
		return ""
	}
	return found[0]
}

func withSlug(dir, want string) (found []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch child := filepath.Join(dir, entry.Name()); {
		case !entry.IsDir():
		case slug(child) == want:
			found = append(found, child)
		case strings.HasPrefix(want, slug(child)+"-"):
			found = append(found, withSlug(child, want)...)
		}
	}
	return found
}

func slug(path string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return r < 0x80 && !isAlnum(r) }), "-")
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, filepath.FromSlash(name)))
	return err == nil
}

func within(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

// resolve returns the slash-separated path of name inside folder, or
// [ErrForeign] if it is outside, be that as written or through a link.
func resolve(folder, name string) (string, error) {
	base, err := filepath.EvalSymlinks(folder)
	if err != nil || !within(folder, name) && !within(base, name) {
		return "", ErrForeign
	}
	if name, err = filepath.EvalSymlinks(name); err != nil {
		return "", err
	} else if !within(base, name) {
		return "", ErrForeign
	}
	rel, err := filepath.Rel(base, name)
	return filepath.ToSlash(rel), err
}

// plainID reports whether an id is safe as part of a path and as an argument.
func plainID(id string) bool {
	return id != "" && id[0] != '-' && !strings.ContainsFunc(id, func(r rune) bool { return !isAlnum(r) && r != '-' && r != '_' })
}

func isAlnum(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}
