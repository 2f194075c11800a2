// Package scanner describes what tfoverlay needs to know about another program, and reads that program's command
// line. [Read] turns a command line into an [Invocation], which says what the program will read and write, and
// which view it needs.
//
// Each known program has a subpackage that implements [Scanner], and package known lists them. Whatever only some
// programs need is an optional interface, declared by the package that uses the interface. See also
// report.JSONReporter, report.TextReporter and scan.Auditor.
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
	// SettingsFiles returns the paths of the YAML files that the scanner may read. If two files set the same flag,
	// the earlier file wins.
	SettingsFiles(inv *Invocation) []string
}

// An Adapter is a scanner that needs more than new paths on its command line to run in a twin.
type Adapter interface {
	// Adapt is called after the paths have changed.
	Adapt(inv *Invocation, t Twin) error
}

// A Selective scanner does not read every configuration file that it is given.
type Selective interface {
	// PassesOver returns a message that says why the scanner does not read a file of the view, and how to fix
	// that. It returns "" if the scanner reads the file.
	PassesOver(inv *Invocation, f ViewFile) string
}

// A ViewFile is a configuration file of the view.
type ViewFile struct {
	// Name is the file's path, relative to the directory that is scanned.
	Name string
	// Sources lists the files on disk that the text came from.
	Sources []string
	// IsCalled says that a module block leads to the file's directory.
	IsCalled bool
	// IsInFirstTarget says that the scanned directory is the first one that the scanner is given.
	IsInFirstTarget bool
}

// A Fussy scanner cannot parse all native text, so some JSON files must stay JSON for it.
type Fussy interface {
	// Rejects reports whether the scanner would fail to parse a text that has been converted from JSON.
	Rejects(converted []byte) bool
}

// A List is a list of scanners that can be searched by program name.
type List []Scanner

// Find returns the scanner for a program's name or path, or nil if the list has none.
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

// Names returns the program names of the scanners, followed by the names of the programs in more. It leaves out
// the engines.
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

// NameOf returns the name of a program, without its directory or a Windows extension such as ".exe".
func NameOf(program string) string {
	name := filepath.Base(program)
	extension := filepath.Ext(name)
	if !slices.Contains([]string{".exe", ".cmd", ".bat"}, strings.ToLower(extension)) {
		return name
	}
	return strings.ToLower(strings.TrimSuffix(name, extension)) // Windows ignores case, and PATHEXT has capitals.
}
