package outline

// wellKnownFiles are the names of files that have no extension.
var wellKnownFiles = []string{
	"Makefile", "Dockerfile", "Containerfile", "Justfile", "justfile", "Gemfile", "Rakefile", "Procfile",
	"Jenkinsfile", "CODEOWNERS",
}

// abbreviations look like a name with an extension, once their last dot is trimmed.
var abbreviations = []string{"e.g", "i.e", "a.k.a"}

// addressPrefixes begin a web or mail address that has no "://".
var addressPrefixes = []string{"www.", "mailto:"}

// gitStatusWords stand before a path in the long form of git status.
var gitStatusWords = []string{"modified:", "new file:", "deleted:", "renamed:"}

// gitStatusLetters stand before a path in the short form of git status, and in git diff --name-status.
const gitStatusLetters = "MADRCUT?!"

// htmlCodeTags are read as the backticks of a code span.
var htmlCodeTags = []string{"<code>", "</code>", "<tt>", "</tt>", "<kbd>", "</kbd>"}

// remarkOpenings begin a remark after a path within one code span, and are tried in this order.
var remarkOpenings = []string{" (", "（", " [", " line", lineNumberOpening, " - ", " — ", " # "}

// lineNumberOpening begins the remark in "a.ts L3". It never follows a folder.
const lineNumberOpening = " L"

// pathRoleSeparators stand between a bare path and the words for its role.
var pathRoleSeparators = []string{": ", "：", " - ", " — ", " – "}

// widePunctuation ends a word, even with no space beside it.
const widePunctuation = "：，。、；（）「」“”—→"
