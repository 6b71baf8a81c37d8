package main

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// TestLinks checks the relative links of each Markdown file that git tracks outside testdata.
func TestLinks(t *testing.T) {
	const root = "../.."
	if _, err := os.Stat(root + "/.git"); err != nil {
		t.Skipf("the source is not a clone: %v", err)
	}

	// The clone may be another user's, as it is in a container.
	names, err := exec.CommandContext(t.Context(), "git", "-C", root, "-c", "safe.directory=*",
		"ls-files", "-z", "*.md").Output()
	if err != nil {
		t.Fatalf("git cannot list the pages: %v", err)
	}
	for name := range strings.SplitSeq(string(names), "\x00") {
		if name == "" || slices.Contains(strings.Split(name, "/"), "testdata") {
			continue
		}
		for _, link := range brokenLinks(t, os.DirFS(root), name) {
			t.Errorf("%s has a broken link to %s", name, link)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"top.md": {Data: []byte("# The `--json` flag\n## Limits\n## Limits\n")},
		"docs/page.md": {Data: []byte("# Here\n" +
			"[a](#here) [b](../top.md#the---json-flag) [c](../top.md#limits-1) [d](..) [e](https://example.com)\n" +
			"`[f](code.md)` [g](#gone) [h](../top.md#limits-2) ![i](gone.svg)\n")},
	}
	want := []string{"#gone", "../top.md#limits-2", "gone.svg"}
	if got := brokenLinks(t, files, "docs/page.md"); !slices.Equal(got, want) {
		t.Errorf("the broken links are %q, want %q", got, want)
	}
}

// brokenLinks returns the relative links of a page whose file or heading does not exist.
func brokenLinks(t *testing.T, files fs.FS, name string) (broken []string) {
	t.Helper()
	links, _ := linksAndAnchors(t, files, name)
	for _, link := range links {
		address, err := url.Parse(link)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if address.IsAbs() {
			continue
		}

		target := name
		if address.Path != "" {
			target = path.Join(path.Dir(name), address.Path)
		}
		if _, err := fs.Stat(files, target); err != nil {
			broken = append(broken, link)
		} else if address.Fragment != "" {
			if _, anchors := linksAndAnchors(t, files, target); !slices.Contains(anchors, address.Fragment) {
				broken = append(broken, link)
			}
		}
	}
	return broken
}

// linksAndAnchors returns where a page's links and images lead, and the anchors that GitHub gives its headings.
func linksAndAnchors(t *testing.T, files fs.FS, name string) (links, anchors []string) {
	t.Helper()
	source, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}

	repeats := map[string]int{}
	page := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(page, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // It returns no error.
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			links = append(links, string(node.Destination))
		case *ast.Image:
			links = append(links, string(node.Destination))
		case *ast.Heading:
			anchor := strings.Map(anchorRune, string(node.Lines().Value(source)))
			earlier := repeats[anchor]
			repeats[anchor]++
			if earlier > 0 {
				anchor = fmt.Sprintf("%s-%d", anchor, earlier)
			}
			anchors = append(anchors, anchor)
		}
		return ast.WalkContinue, nil
	})
	return links, anchors
}

// anchorRune returns what stands in an anchor for a character of its heading, or -1 for nothing.
func anchorRune(r rune) rune {
	switch {
	case r == ' ':
		return '-'
	case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
		return unicode.ToLower(r)
	default:
		return -1
	}
}
