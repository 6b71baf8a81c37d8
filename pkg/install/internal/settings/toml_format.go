package settings

import (
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// bareKeyCharacters are those that a TOML key may have without quotes.
const bareKeyCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

// formatTOMLKey writes a path as a dotted key.
func formatTOMLKey(path []string) string {
	var parts []string
	for _, key := range path {
		isBare := key != "" && strings.Trim(key, bareKeyCharacters) == ""
		if !isBare {
			key = quote(key)
		}
		parts = append(parts, key)
	}
	return strings.Join(parts, ".")
}

func formatTOMLPair(path []string, value any) string {
	return formatTOMLKey(path) + " = " + formatTOML(value)
}

func formatTOMLPairs(table map[string]any) []string {
	var pairs []string
	for _, key := range sortedKeys(table) {
		pairs = append(pairs, formatTOMLPair([]string{key}, table[key]))
	}
	return pairs
}

// formatTOML writes a value on one line.
func formatTOML(value any) string {
	switch value := value.(type) {
	case map[string]any:
		return "{ " + strings.Join(formatTOMLPairs(value), ", ") + " }"
	case []any:
		var items []string
		for _, item := range value {
			items = append(items, formatTOML(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case string:
		return quote(value)
	default:
		return formatTOMLScalar(value)
	}
}

// formatTOMLScalar writes a number, a boolean or a time. The library writes only
// whole documents, so the value is cut out of one. For a value that TOML cannot
// hold it returns "", and the edit then fails because its result does not parse.
func formatTOMLScalar(value any) string {
	document, _ := toml.Marshal(map[string]any{"v": value})
	return strings.TrimSpace(strings.TrimPrefix(string(document), "v ="))
}
