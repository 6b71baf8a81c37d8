package outline

import (
	"strings"
	"unicode"
)

const (
	strikeMark = "~~"
	// afterLabel may stand between the label of a lift and its quotation.
	afterLabel = "*_:： —–-"
	// labelEnds show that the word before them is a label, and does not begin a sentence.
	labelEnds = `:：?？(（—–"“„«「『'‘`
)

// Lift is a line that is meant to end an item of an earlier handoff. protocol.Lift describes its fields.
type Lift struct {
	Text     string
	Answered bool
}

// cutLiftLabel recognises the label of a lift, whatever follows it, and returns all of that.
// Taken for a constraint, a malformed lift would pass on the very rule that it quotes.
func cutLiftLabel(text string) (found role, rest string) {
	head := text[:min(len(text), maxNameBytes)]
	start := strings.IndexFunc(head, unicode.IsLetter)
	if start < 0 || strings.ContainsAny(head[:start], labelEnds+"`") {
		return noRole, text
	}
	after := strings.TrimLeftFunc(text[start:], unicode.IsLetter)
	next := firstRune(strings.TrimLeft(after, "*_ "))
	if after == "" || HasAnyPrefix(after, "*", " - ") || strings.ContainsRune(labelEnds, next) {
		if found = roleOf(fold(text[start : len(text)-len(after)])); found == liftRole || found == answerRole {
			return found, strings.TrimLeft(after, afterLabel)
		}
	}
	return noRole, text
}

// addLifts adds labelled lines to the lifts.
func (all *Items) addLifts(items []Item, answered bool) {
	for _, i := range items {
		text := Item{Text: i.Text, SubItems: i.SubItems}.String()
		if before, struck, after, found := cutStruck(text); found && before == "" {
			text = struckLift(struck, after)
		}
		all.Lifts = append(all.Lifts, Lift{Text: text, Answered: answered})
	}
}

// unstruck returns what is not struck through of some items. All that is becomes a lift. The words
// after a struck start are its reason. Among rules they stand too, unless punctuation sets them off.
func (all *Items) unstruck(items []Item, kind role) (standing []Item) {
	for _, i := range items {
		before, struck, after, found := cutStruck(i.Text)
		if found && before == "" {
			all.Lifts = append(all.Lifts, Lift{Text: struckLift(i.Headings+struck, after)})
			i.Text = strings.TrimSpace(after)
			if first := firstRune(i.Text); kind == constraintRole && (IsWordRune(first) || first == '`') {
				standing = append(standing, all.unstruck([]Item{i}, kind)...)
			}
			continue
		}

		var text strings.Builder
		for found {
			all.Lifts = append(all.Lifts, Lift{Text: struckLift(struck, "")})
			text.WriteString(strings.TrimRight(before, ";, "))
			before, struck, after, found = cutStruck(after)
		}
		i.Text = text.String() + before

		if rest, stands := i.WithSubItems(all.unstruck(i.SubItems, kind)); stands {
			standing = append(standing, rest)
		}
	}
	return standing
}

// cutStruck cuts text around its first stretch that is struck through. If there is
// none, before is the whole text.
func cutStruck(text string) (before, struck, after string, found bool) {
	before, rest, _ := strings.Cut(text, strikeMark)
	struck, after, found = strings.Cut(rest, strikeMark)
	inCode := strings.Count(before, "`")%2 == 1
	if !found || inCode || struck == "" || struck[0] == ' ' {
		return text, "", "", false
	}
	return before, struck, after, true
}

// struckLift words struck text as a lift. The colon keeps a quotation in the reason from being lifted too.
func struckLift(struck, reason string) string {
	text := "“" + struck + "”"
	if reason = strings.TrimLeft(reason, ":： "); reason != "" {
		text += ": " + reason
	}
	return OneLine(text)
}
