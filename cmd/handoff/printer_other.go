//go:build !windows

package main

import "os"

// enableColour has nothing to do here: these terminals obey escape sequences unasked.
func enableColour(*os.File) bool { return true }
