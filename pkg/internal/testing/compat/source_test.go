package compat

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// TestCodes counts a code only while the product still uses its constant.
func TestCodes(t *testing.T) {
	values := map[string]string{}
	used := map[string]bool{}
	eachNode(t, func(_, pkg string, node ast.Node) {
		switch node := node.(type) {
		case *ast.ValueSpec:
			if pkg == "codes" {
				values[node.Names[0].Name] = strings.Trim(node.Values[0].(*ast.BasicLit).Value, `"`)
			}
		case *ast.SelectorExpr:
			if from, ok := node.X.(*ast.Ident); ok && from.Name == "codes" {
				used[node.Sel.Name] = true
			}
		}
	})

	now := facts{}
	for name, code := range values {
		if used[name] {
			now.add(code)
		}
	}
	checkBaselines(t, "codes.txt", now)
}

// TestJSONTags covers the keys of the exported types, which apidiff does not
// look at. Unlike TestJSON, it also sees those that are seldom printed.
func TestJSONTags(t *testing.T) {
	now := facts{}
	eachNode(t, func(path, pkg string, node ast.Node) {
		spec, ok := node.(*ast.TypeSpec)
		if !ok || !spec.Name.IsExported() || strings.Contains(path, "/internal/") {
			return
		}
		structure, ok := spec.Type.(*ast.StructType)
		if !ok {
			return
		}
		for _, field := range structure.Fields.List {
			if field.Tag != nil && len(field.Names) > 0 {
				tag := reflect.StructTag(strings.Trim(field.Tag.Value, "`"))
				now.add(pkg+"."+spec.Name.Name+"."+field.Names[0].Name, tag.Get("json"))
			}
		}
	})
	checkBaselines(t, "json-tags.txt", now)
}

// eachNode visits the syntax of all the product's Go files, without the tests.
func eachNode(t *testing.T, visit func(path, pkg string, node ast.Node)) {
	t.Helper()
	visitFile := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			visit(filepath.ToSlash(path), file.Name.Name, node)
		}
		return nil
	}
	for _, dir := range []string{"cmd", "pkg", "protocol"} {
		if err := filepath.WalkDir(filepath.Join(moduleRoot, dir), visitFile); err != nil {
			t.Fatal(err)
		}
	}
}
