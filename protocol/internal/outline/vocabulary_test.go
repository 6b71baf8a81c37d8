package outline

import "testing"

// checkOneMeaning fails if a name of the vocabulary is hidden by another that folds to the same.
func checkOneMeaning[T comparable](t *testing.T, vocabulary []meaning[T]) {
	t.Helper()
	table := byName(vocabulary)
	for _, m := range vocabulary {
		for _, name := range m.names {
			if got := table[fold(name)]; got != m.means {
				t.Errorf("%q means both %+v and %+v", name, m.means, got)
			}
		}
	}
}

func TestEachNameHasOneMeaning(t *testing.T) {
	checkOneMeaning(t, sectionNames)
	checkOneMeaning(t, roleLabels)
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
