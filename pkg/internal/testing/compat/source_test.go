package compat

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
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
	structs := map[string]*ast.StructType{}
	// public has the name of each exported type's declaration, which for an alias is in another package.
	public := map[string]string{}
	eachNode(t, func(path, pkg string, node ast.Node) {
		spec, ok := node.(*ast.TypeSpec)
		if !ok || !spec.Name.IsExported() {
			return
		}
		name := pkg + "." + spec.Name.Name
		declared := types.ExprString(spec.Type)
		if structure, ok := spec.Type.(*ast.StructType); ok {
			structs[name] = structure
			declared = name
		}
		if !strings.Contains(path, "/internal/") {
			public[name] = declared
		}
	})

	now := facts{}
	for name, declared := range public {
		if structs[declared] == nil {
			continue
		}
		for _, field := range structs[declared].Fields.List {
			if field.Tag != nil && len(field.Names) > 0 {
				tag := reflect.StructTag(strings.Trim(field.Tag.Value, "`"))
				now.add(name+"."+field.Names[0].Name, tag.Get("json"))
			}
		}
	}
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
