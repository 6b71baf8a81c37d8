package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
)

// generatedNames are those of the folders and files that tools make and change as they
// please. In a key folder they would raise an alarm after every build.
var generatedNames = []string{
	"node_modules", "bower_components", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".vite",
	"__pycache__", ".venv", "venv", ".tox", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".ipynb_checkpoints",
	"target", "build", "_build", "dist", "out", "obj", "bin", "vendor", "Pods", ".build", ".gradle", ".dart_tool",
	".terraform", ".cache", "coverage", "logs", "tmp", ".idea", ".DS_Store", "Thumbs.db",
}

// generatedExtensions end the names of such files.
var generatedExtensions = []string{
	".pyc", ".o", ".obj", ".a", ".so", ".dylib", ".dll", ".exe", ".class", ".test", ".log", ".pid", ".swp", ".swo",
	".tsbuildinfo", ".egg-info",
}

func isGeneratedName(base string) bool {
	return slices.Contains(generatedNames, base) || slices.Contains(generatedExtensions, path.Ext(base))
}

// The ranks of uncommitted files. Where a limit binds, the lowest are saved first.
const (
	rankKeyFile = iota
	rankUnderKey
	rankTracked
	rankUntracked
	rankGenerated
)

// SaveOrder returns the order in which to save the work, given the keys.
func SaveOrder(keys []string) func(git.Entry) int {
	set := NewKeySet(keys)
	// Whether a folder is generated is worked out once for all its files.
	generated := map[string]bool{}
	isGenerated := func(dir string) bool {
		if _, known := generated[dir]; !known {
			generated[dir] = slices.ContainsFunc(strings.Split(dir, "/"), isGeneratedName)
		}
		return generated[dir]
	}

	return func(e git.Entry) int {
		dir, _ := path.Split(e.Path)
		switch {
		case set.paths[e.Path]:
			return rankKeyFile
		case e.Untracked && isGenerated(dir):
			return rankGenerated
		case set.Covers(e.Path):
			return rankUnderKey
		case !e.Untracked:
			return rankTracked
		}
		return rankUntracked
	}
}
