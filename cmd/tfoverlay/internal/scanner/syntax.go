package scanner

import (
	"slices"
	"strings"
)

// A Syntax describes the command line of a program.
type Syntax struct {
	// Programs lists the names of the program, as [NameOf] gives them.
	Programs []string
	// IsEngine says that the program deploys modules, and so merges overrides itself.
	IsEngine bool
	// Flags lists the flags whose values matter to tfoverlay.
	Flags []Flag
	// TakesValue and TakesNone list the names of all other flags, separated by spaces.
	TakesValue, TakesNone string
	// LongDash says that -name is one flag, and not a group of one-letter flags.
	LongDash bool
	// Abbreviates says that a long flag may be cut short, if no other flag starts the same way.
	Abbreviates bool
	// SplitsAtSpaces says that spaces, as well as commas, separate the items of a list in an environment variable
	// or in a string of a settings file.
	SplitsAtSpaces bool
}

// A Flag describes a command-line flag whose values matter to tfoverlay.
type Flag struct {
	Names    string // separated by spaces, with the long name first, as in "--output -o"
	Takes    Arity
	Role     Role
	Patterns Patterns // the pattern language, if the values are patterns
	Variable string   // the environment variable that applies if the command line lacks the flag
	Key      string   // the key in a settings file that applies if the environment variable is unset too
}

// name returns the long name of a flag, or "" for an operand.
func (f Flag) name() string {
	name, _, _ := strings.Cut(f.Names, " ")
	return name
}

// An Arity says how a flag takes its values.
type Arity int

// The arities.
const (
	One     Arity = iota // one argument
	None                 // no argument, though a value may still follow "="
	Commas               // one argument, with commas between the values
	Several              // all the arguments up to the next flag
)

// A Role is what a program does with a value.
type Role int

// The roles.
const (
	Word      Role = iota // not a path, or a path that does not concern tfoverlay
	Scan                  // a directory or a file to scan
	SkipFiles             // a pattern for files whose findings are not wanted
	SkipDirs              // a pattern for directories that the program does not enter
	SkipPaths             // a pattern for both files and directories to skip
	Waive                 // a pattern for files in which some findings are not wanted
	Filter                // a pattern for the only files whose findings are wanted
	Select                // a pattern for the files that a rule is for, which we cannot change
	Report                // a report to write, or a directory for reports
	Download              // a directory to download modules into
	Input                 // other files to read, such as checks
	VarFile               // a file of values, such as a tfvars file
	Settings              // a file of the program's own, such as an ignore list, which need not be copied
	Cache                 // a directory of the program's own, which need not be copied
	MaybePath             // an unexplained argument, which may have any of these roles
)

// LookUp returns the flag with the given name, and reports whether the syntax has such a flag.
func (s *Syntax) LookUp(name string) (Flag, bool) {
	isIn := func(names string) bool { return slices.Contains(strings.Fields(names), name) }
	for _, f := range s.Flags {
		if isIn(f.Names) {
			return f, true
		}
	}
	if isIn(s.TakesValue) {
		return Flag{Names: name}, true
	}
	return Flag{Names: name, Takes: None}, isIn(s.TakesNone)
}

// expand completes an abbreviated flag. It returns the text unchanged unless exactly one flag starts with the
// text.
func (s *Syntax) expand(text string) string {
	names := strings.Fields(s.TakesValue + " " + s.TakesNone)
	for _, f := range s.Flags {
		names = append(names, strings.Fields(f.Names)...)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, text) })
	if len(names) != 1 {
		return text
	}
	return names[0]
}
