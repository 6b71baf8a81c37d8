package inherit_test

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/store/inherit"
	"github.com/handoff/handoff/protocol"
)

// passedOn is what a vector expects of a chain's last snapshot. testdata/vectors/README.md
// describes it.
type passedOn struct {
	Goal          string   `json:"goal"`
	Constraints   []string `json:"constraints"`
	DeadEnds      []string `json:"dead_ends"`
	Decisions     []string `json:"decisions"`
	OpenQuestions []string `json:"open_questions"`
	Lifted        []string `json:"lifted"`
	LiftedInPart  []string `json:"lifted_in_part"`
	Unmatched     int      `json:"unmatched"`
}

// inheritedBy returns what the last of the bodies inherits. Their ids count from 1.
func inheritedBy(bodies ...string) (protocol.Inherited, []inherit.Unmatched) {
	var steps []inherit.Step
	for i, body := range bodies {
		steps = append(steps, inherit.NewStep(fmt.Sprint(i+1), protocol.ParseOutline(body)))
	}
	last := len(steps) - 1
	return inherit.From(steps[:last], steps[last], bodies[last])
}

func texts(notes []protocol.Note) (list []string) {
	for _, note := range notes {
		list = append(list, note.Text)
	}
	return list
}

func summarise(inherited protocol.Inherited, unmatched []inherit.Unmatched) passedOn {
	summary := passedOn{
		Constraints:   texts(inherited.Constraints),
		DeadEnds:      texts(inherited.DeadEnds),
		Decisions:     texts(inherited.Decisions),
		OpenQuestions: texts(inherited.OpenQuestions),
		Unmatched:     len(unmatched),
	}
	notes := slices.Concat(inherited.Constraints, inherited.DeadEnds, inherited.Decisions, inherited.OpenQuestions)
	if inherited.Goal != nil {
		summary.Goal = inherited.Goal.Text
		notes = append(notes, *inherited.Goal)
	}
	for _, note := range notes {
		if note.LiftedInPart != "" {
			summary.LiftedInPart = append(summary.LiftedInPart, note.LiftedInPart)
		}
	}
	for _, lifted := range inherited.Lifted {
		summary.Lifted = append(summary.Lifted, lifted.Text)
	}
	return summary
}

func TestChainVectors(t *testing.T) {
	data, err := os.ReadFile("../../../../testdata/vectors/chains.json")
	if err != nil {
		t.Fatal(err)
	}
	var vectors []struct {
		About  string   `json:"about"`
		Bodies []string `json:"bodies"`
		passedOn
	}
	if err := json.Unmarshal(data, &vectors); err != nil || len(vectors) == 0 {
		t.Fatalf("%d vectors: %v", len(vectors), err)
	}

	for _, v := range vectors {
		if got := summarise(inheritedBy(v.Bodies...)); !reflect.DeepEqual(got, v.passedOn) {
			t.Errorf("%s\n got %#v\nwant %#v", v.About, got, v.passedOn)
		}
	}
}

func TestALiftNamesItsItemsOriginAndItsReason(t *testing.T) {
	inherited, _ := inheritedBy(
		"## Constraints\n- Do not commit.",
		"## Constraints\n- do not **commit**",
		`- **Lifted**: "Do not commit" (from 261018-1230-x): the user has reviewed it.`)

	want := []protocol.Lifted{{Text: "Do not commit.", ID: "1", Why: "the user has reviewed it."}}
	if !reflect.DeepEqual(inherited.Lifted, want) {
		t.Errorf("got %#v", inherited.Lifted)
	}
}

func TestOnlyTheFirstHundredLiftsCount(t *testing.T) {
	var rules, lifts strings.Builder
	for n := 1; n <= 102; n++ {
		fmt.Fprintf(&rules, "- Constraint: Rule %d\n", n)
		fmt.Fprintf(&lifts, "- Lifted: \"Rule %d\"\n", n)
	}

	got := summarise(inheritedBy(rules.String(), lifts.String()))
	if !slices.Equal(got.Constraints, []string{"Rule 101", "Rule 102"}) || got.Unmatched != 1 {
		t.Errorf("%q stand, and %d lifts are unmatched", got.Constraints, got.Unmatched)
	}
}

func TestALongQuotationMustFitToItsEnd(t *testing.T) {
	start := strings.Repeat("do not ", 40)
	inherited, _ := inheritedBy(
		"## Constraints\n- "+start+"push on Fridays\n- "+start+"deploy on Fridays",
		`- Lifted: "`+start+`deploy"`)

	if notes := inherited.Constraints; notes[0].LiftedInPart != "" || notes[1].LiftedInPart == "" {
		t.Errorf("got %#v", notes)
	}
}

func TestASecondLiftInOneItemEndsOnlyItsOwnSubItem(t *testing.T) {
	got := summarise(inheritedBy(
		"## Constraints\n- Never:\n  - push\n  - deploy\n  - delete\n- Avoid:\n  - deploy",
		"- Lifted: \"push\"\n- Lifted: \"Avoid: deploy\"",
		`- Lifted: "deploy"`))

	if !slices.Equal(got.Constraints, []string{"Never: delete"}) {
		t.Errorf("%q stand", got.Constraints)
	}
}

// FuzzLift checks that a lift ends nothing but its own item, whatever the two texts are.
func FuzzLift(f *testing.F) {
	f.Add("Do not: push the branch; deploy (never; ever), or edit `a, b`", "push the branch")
	f.Add("“不要提交，我要先审查。”别改接口", "别改接口")
	f.Add(`"Say "no" to it." - e.g. 1.5 < x`, `Say "no" to it`)
	f.Fuzz(func(t *testing.T, item, quotation string) {
		const other = "Zqxj vkwy"
		if strings.Contains(strings.ToLower(item+quotation), "zq") {
			t.Skip("it may quote the other item")
		}
		inherited, _ := inheritedBy(
			"## Constraints\n- "+other+"\n\n## Constraints\n- "+item,
			"## Constraints\n- **Lifted**: “"+quotation+"”")

		if standing := texts(inherited.Constraints); len(standing) == 0 || standing[0] != other {
			t.Errorf("%q stand", standing)
		}
	})
}
