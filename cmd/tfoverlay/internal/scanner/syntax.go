package scanner

import (
	"slices"
	"strings"
)

// A Syntax describes the command line of a program.
type Syntax struct {
	// Programs has its names, as [NameOf] gives them.
	Programs []string
	// IsEngine says that it deploys modules, and so merges overrides itself.
	IsEngine bool
	// Flags has those whose values matter to us.
	Flags []Flag
	// TakesValue and TakesNone have the names of all its other flags, separated by spaces.
	TakesValue, TakesNone string
	// LongDash says that -name is one flag, and not several of one letter.
	LongDash bool
	// Abbreviates says that a long flag may be cut short, if no other flag starts the same way.
	Abbreviates bool
	// SplitsAtSpaces says that spaces separate the items of a list too, in an environment variable or in
	// one string of its settings.
	SplitsAtSpaces bool
}

// A Flag is one whose values matter to us.
type Flag struct {
	Names    string // separated by spaces, the long one first
	Takes    Arity
	Role     Role
	Patterns Patterns // for the roles that are patterns
	Variable string   // the environment variable that sets it, if the command line does not
	Key      string   // the key that sets it in a settings file, if neither of those does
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
	One     Arity = iota
	None          // it may still have a value after "="
	Commas        // one argument, with commas between the values
	Several       // all the arguments up to the next flag
)

// A Role is what a program does with a value.
type Role int

// The roles.
const (
	Word      Role = iota // it is no path, or none that concerns us
	Scan                  // a directory or a file to scan
	SkipFiles             // a pattern for files whose findings are not wanted
	SkipDirs              // the same, for directories, which it then does not enter
	SkipPaths             // a pattern for both
	Waive                 // a pattern for files in which some findings are not wanted
	Filter                // a pattern for the only files whose findings are wanted
	Select                // a pattern for the files that a rule is for, which we cannot change
	Report                // a report to write, or a directory for reports
	Download              // a directory to download modules into
	Input                 // other files to read, such as checks
	VarFile               // a file of values, such as a tfvars file
	Settings              // a file of the program's own, such as an ignore list, which need not be copied
	Cache                 // a directory of the program's own, which need not be copied
	MaybePath             // an argument that we cannot explain, which may be any of these
)

// LookUp returns the flag that has a name.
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

// expand returns the long flag that starts with a text, if there is just one. Otherwise it
// returns the text.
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
