package main

import (
	"os"
	"runtime"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// reachesTerminal reports whether f is a terminal, where control characters take effect.
func reachesTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// A palette colours text, or leaves it plain.
type palette bool

// Parameters of the ANSI sequence that sets a colour.
const (
	bold   = "1"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

func paletteFor(f *os.File) palette {
	// The old Windows console prints the sequences as text.
	oldConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "" && os.Getenv("TERM") == ""
	wantsPlain := os.Getenv("TERM") == "dumb" || os.Getenv("NO_COLOR") != ""
	return palette(reachesTerminal(f) && !wantsPlain && !oldConsole)
}

func (p palette) paint(colour, text string) string {
	if !p || colour == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// printable replaces the control characters in a user's text, so that it cannot move the cursor or start a line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// printableLines is like printable, but keeps the line ends.
func printableLines(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		content := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		b.WriteString(printable(content) + line[len(content):])
	}
	return b.String()
}
