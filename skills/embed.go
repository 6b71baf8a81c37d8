// Package skills holds the Agent Skills that `handoff install` places.
package skills

import "embed"

// FS has one folder for each skill, with its SKILL.md at the top.
//
//go:embed dbk-*
var FS embed.FS
