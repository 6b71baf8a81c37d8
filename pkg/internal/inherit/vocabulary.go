package inherit

// A label that says where an item came from has one of labelWords, or a snapshot's id,
// and no other words than labelFiller.
var (
	labelWords = []string{
		"inherited", "carried", "unchanged", "repeated", "restated", "standing", "still", "earlier", "previous",
		"verbatim", "继承", "沿用", "仍然有效", "继承自上一份交接",
	}
	labelFiller = []string{
		"from", "over", "forward", "the", "a", "an", "handoff", "handoffs", "snapshot", "agent", "session", "parent",
		"user", "user's", "words", "applies", "holds", "stands", "valid", "open", "in", "force", "and",
		"constraint", "rule", "decision", "question",
	}
)

// phrases is a list of words. Each English one must be a whole word, in lower case and
// without apostrophes. A Chinese one matches any part of a text.
type phrases struct{ english, chinese []string }

// conjunctions may start a new clause without any punctuation before them.
var conjunctions = phrases{
	english: []string{"and", "but", "or", "nor", "because"},
	chinese: []string{"并且", "而且", "但是", "但", "以及", "或者", "或", "和", "因为"},
}

// contrasts are the conjunctions that a "not" before them does not reach past.
var contrasts = phrases{english: []string{"but"}, chinese: []string{"但"}}

// reasonOpeners start a clause that explains or limits the one before it.
var reasonOpeners = phrases{
	english: []string{
		"because", "as", "since", "so", "which", "otherwise", "unless", "until", "except", "even", "why", "reason",
		"not", "eg", "ie", "such", "per",
	},
	chinese: []string{"因为", "由于", "以免", "否则", "除非", "所以", "原因"},
}

// pronouns start a clause that cannot be understood without the one before it.
var pronouns = phrases{
	english: []string{"it", "its", "this", "that", "they", "these", "those", "i", "ill", "we", "he", "she"},
	chinese: []string{"我", "它", "这", "那", "他"},
}

// conditionOpeners start a clause that belongs to the one after it.
var conditionOpeners = phrases{
	english: []string{"if", "when", "whenever", "before", "after", "while", "for", "in", "on", "once"},
	chinese: []string{"如果", "若", "当", "在"},
}

// prohibitions forbid what follows them, also past a comma or an "or".
var prohibitions = phrases{
	english: []string{"dont", "never", "no", "not", "avoid", "cannot", "cant", "mustnt", "nothing", "without"},
	chinese: []string{"不", "别", "禁止", "勿", "避免"},
}

// ruleOpeners start a clause that is a rule by itself, whatever comes before it.
var ruleOpeners = phrases{
	english: []string{"dont", "do", "never", "no", "avoid", "always", "only", "please", "you"},
	chinese: []string{"不要", "不得", "不能", "别", "禁止", "必须", "务必", "请", "只", "可以", "也不", "也别"},
}

// modals make a clause a rule by itself, wherever in it they stand.
var modals = phrases{
	english: []string{"must", "mustnt", "should", "shouldnt", "shall", "may"},
	chinese: []string{"必须", "应该"},
}

// nounOpeners start a further member of a list, and no clause.
var nounOpeners = phrases{
	english: []string{"the", "a", "an", "any", "all", "its", "their", "our", "to", "of", "with", "from", "into"},
}

// abbreviations end in a dot that ends no sentence.
var abbreviations = []string{"e.g", "i.e", "vs", "cf", "incl", "approx"}

// scopeHeading is what the outline puts before the items of a section of that name.
const scopeHeading = "Out of scope"
