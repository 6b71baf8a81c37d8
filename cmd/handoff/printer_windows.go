package main

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableColour asks the console to obey escape sequences, and reports whether
// it will. Older consoles cannot.
func enableColour(f *os.File) bool {
	console := windows.Handle(f.Fd())

	var mode uint32
	if err := windows.GetConsoleMode(console, &mode); err != nil {
		return false
	}
	return windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
