package outline

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

// The switches of the vocabulary get folded names, so any other case would never be found.
// The compiler sees to it that no name has two meanings.
func TestTheNamesOfSectionsAndRolesAreFolded(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "vocabulary.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}

	var names []ast.Expr
	for node := range ast.Preorder(file) {
		if clause, ok := node.(*ast.CaseClause); ok {
			names = append(names, clause.List...)
		}
	}
	if len(names) == 0 {
		t.Error("no names were found")
	}
	for _, literal := range names {
		if name := strings.Trim(literal.(*ast.BasicLit).Value, `"`); fold(name) != name {
			t.Errorf("%q should be %q", name, fold(name))
		}
	}
}

func TestAnUmlautMayBeTypedInThreeWays(t *testing.T) {
	for _, name := range []string{
		"Geänderte Dateien", "Gescheiterte Ansätze", "Verworfene Ansätze", "Nächste Schritte", "Prüfung",
		"Einschränkungen", "Einschränkung",
	} {
		typed := fold(strings.NewReplacer("ä", "ae", "ü", "ue").Replace(name))
		section, label := topicOf(fold(name)), roleOf(fold(name))
		if !section.isKnown() && label == noRole || topicOf(typed) != section || roleOf(typed) != label {
			t.Errorf("%q and %q do not have one meaning", name, typed)
		}
	}
}

func TestNamesAreComparedWithoutTheirDecoration(t *testing.T) {
	for name, want := range map[string]string{
		"🎯 2. Decisions&Dead-Ends!": "decisions and dead ends",
		"IV. What’s next":           "whats next",
		"Vérification":              "verification",
		"二、下一步":                     "下一步",
		"ゴール":                       "ゴール",
	} {
		if got := fold(name); got != want {
			t.Errorf("fold(%q) = %q, want %q", name, got, want)
		}
	}
}

// These lists are searched for folded names, so any other entry would never be found.
func TestListsOfLabelsAreFolded(t *testing.T) {
	for _, list := range [][]string{explanationLabels, specLabels, titleLabels} {
		for _, name := range list {
			if fold(name) != name {
				t.Errorf("%q should be %q", name, fold(name))
			}
		}
	}
}
