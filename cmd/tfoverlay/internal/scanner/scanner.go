// Package scanner says what tfoverlay needs to know of another program, and reads that program's
// command line. [Read] turns a command line into an [Invocation], which says what the program will
// read and write, and which view it needs.
//
// Each program that we know has a package below this one, and package known lists them. Such a package
// implements [Scanner]. What only some programs need is an optional interface, which is declared by the
// package that uses it: see also report.JSONReporter, report.TextReporter and scan.Auditor.
package scanner

import (
	"path/filepath"
	"slices"
	"strings"
)

// A Scanner is a program that we know.
type Scanner interface {
	// Syntax returns the names and the flags of the program.
	Syntax() *Syntax
	// Interpret completes an invocation whose flags have been read. It gives the operands their roles,
	// and says what the program needs.
	Interpret(inv *Invocation)
}

// A Configurable scanner has settings files that may set its flags.
type Configurable interface {
	// SettingsFiles returns the paths of the YAML files that it may read, the strongest first.
	SettingsFiles(inv *Invocation) []string
}

// An Adapter is a scanner whose command line needs more changes for a twin than new paths.
type Adapter interface {
	// Adapt is called after the paths have changed.
	Adapt(inv *Invocation, t Twin) error
}

// A Selective scanner does not read every configuration file that it is given.
type Selective interface {
	// PassesOver returns why it does not read a file of the view, with the remedy, or "" if it does.
	PassesOver(inv *Invocation, f ViewFile) string
}

// A ViewFile is a configuration file of the view.
type ViewFile struct {
	// Name is its path from the directory that is scanned.
	Name string
	// Sources has the files on disk that its text is from.
	Sources []string
	// IsCalled says that a module block leads to its directory.
	IsCalled bool
	// IsInFirstTarget says that the directory is the first of those that the scanner is given.
	IsInFirstTarget bool
}

// A Fussy scanner cannot parse all native text, so some JSON files must stay JSON for it.
type Fussy interface {
	// Rejects reports whether it cannot parse a text that has been converted from JSON.
	Rejects(converted []byte) bool
}

// A List is some scanners.
type List []Scanner

// Find returns the scanner that a program is, or nil.
func (l List) Find(program string) Scanner {
	for _, s := range l {
		if slices.Contains(s.Syntax().Programs, NameOf(program)) {
			return s
		}
	}
	return nil
}

// IsEngine reports whether a program deploys modules, and so merges overrides itself.
func (l List) IsEngine(program string) bool {
	s := l.Find(program)
	return s != nil && s.Syntax().IsEngine
}

// Names returns the names of the scanners, and then those of some more programs. It leaves out the engines.
func (l List) Names(more []string) (names []string) {
	for _, s := range l {
		names = append(names, s.Syntax().Programs...)
	}
	for _, program := range more {
		names = append(names, NameOf(program))
	}
	return slices.DeleteFunc(names, l.IsEngine)
}

// Read is like the function [Read], for whichever scanner a command line starts.
func (l List) Read(argv []string, dir string) *Invocation { return Read(l.Find(argv[0]), argv, dir) }

// NameOf returns the name of a program, without its directory or the ending that Windows gives it.
func NameOf(program string) string {
	name := filepath.Base(program)
	extension := filepath.Ext(name)
	if !slices.Contains([]string{".exe", ".cmd", ".bat"}, strings.ToLower(extension)) {
		return name
	}
	return strings.ToLower(strings.TrimSuffix(name, extension)) // Windows ignores case, and PATHEXT has capitals.
}
