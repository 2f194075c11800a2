// Package tool has all that tfoverlay knows about other programs, a file for each.
// [Read] turns a command line into an [Invocation], which says what the program
// will read and write, and which view it needs.
package tool

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// profiles has the programs that we know. Any other scanner gets the plain rule.
var profiles = []*profile{&trivy, &tflint, &checkov, &conftest, &terraform}

// A profile describes one program.
type profile struct {
	programs []string // its names, as NameOf gives them
	// flags has those whose values matter to us. The other flags are in two lists of
	// names: takesValue and takesNone.
	flags                 []flag
	takesValue, takesNone string
	// longDash says that -name is one flag, and not several of one letter.
	longDash bool
	// abbreviates says that a long flag may be cut short, if no other starts so.
	abbreviates bool
	// spacesPart says that blanks part a list too, in a variable or in one string of its settings.
	spacesPart bool
	// settings returns the YAML files that may set its flags, the strongest first.
	settings func(*Invocation) []string
	// complete fills in what the flags alone do not say.
	complete func(*Invocation)
	// adapt, if set, changes the command line for a twin after its paths have changed.
	adapt func(*Invocation, Twin) error
	// ask, if set, changes the command line so that the program prints JSON, and findings reads each
	// document of that. It reports false if the scan failed.
	ask      func(*Invocation)
	findings func(report gjson.Result) ([]Finding, bool)
	// conclude, if set, adds to an outcome what the findings do not say.
	conclude func(inv *Invocation, stdout string, o *Outcome)
	// isRule, if set, reports whether it reads a real path as rules, though no value names the path.
	isRule func(inv *Invocation, path string) bool
	// passesOver, if set, is [Invocation.PassesOver].
	passesOver func(inv *Invocation, name string, sources []string, isCalled bool) string
	needs      Needs
	// from is where the paths in its reports start, and fromIn has the exceptions.
	from   Base
	fromIn map[Format]Base
}

// A flag is one whose values matter to us.
type flag struct {
	names    string // the long one first
	takes    arity
	role     Role
	patterns patterns // for the roles that are patterns
	variable string   // sets it, if the command line does not
	key      string   // sets it in a settings file, if neither of those does
}

// An arity says how a flag takes its values.
type arity int

const (
	one     arity = iota
	none          // it may still have one after "="
	commas        // one word, with commas between the values
	several       // all the words up to the next flag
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
	MaybePath             // a word that no profile explains, which may be any of these
)

// Needs says what a program needs of the view.
type Needs struct {
	// Dialect is the engine that the program is, if it is one.
	Dialect hclmerge.Dialect
	// JSON says when a .tf.json file must stay as it is, even in the native view.
	JSON JSONUse
	// Rejects has the names of arguments that it cannot parse in native syntax.
	Rejects []string
	// Secrets says that it looks for secrets, so it must also see the text that the
	// view has lost.
	Secrets bool
	// OnlySecrets says that it looks for nothing else in Terraform.
	OnlySecrets bool
	// KeepsSyntax says that it gets the native view only if the user asks for that.
	KeepsSyntax bool
	// Fetches is set if it downloads the remote modules that are not installed.
	Fetches *ModuleCache
	// SkipsTfvars says that it evaluates variables, but reads no tfvars file unless it is told to.
	SkipsTfvars bool
	// DropsFiles says that it silently passes over a file that it cannot parse: see [Probe].
	DropsFiles bool
	// DropsInstances says that it passes over a resource whose for_each it cannot evaluate: see
	// [Invocation.OnDisk].
	DropsInstances bool
	// MergesRoots says that of the findings which root modules have at one address, it reports only one,
	// and that nothing else depends on the names of their module calls.
	MergesRoots bool
	// UnknownBlock is a type of top-level block that an engine takes, and for which it drops the file.
	UnknownBlock string
	// SkipsLinks says that it scans nothing behind a link, and reports no failure for that.
	SkipsLinks bool
	// NeedsInstalled says that it fetches no module, and may fail if one is not installed.
	NeedsInstalled bool
	// DataDir is a directory like .terraform, in which it also looks for installed
	// modules. It may be empty.
	DataDir string
}

// A JSONUse says when a program gets JSON files as JSON.
type JSONUse int

// The uses.
const (
	ConvertJSON  JSONUse = iota
	KeepRejected         // only a file that it would not read in native syntax
	KeepJSON
)

// A Format is a kind of report whose paths may start at a place of their own.
type Format string

// The formats that some program treats apart.
const (
	SARIF      Format = "sarif"
	GitLabSAST Format = "gitlab_sast"
)

// A Base is where the relative paths in a report start.
type Base int

// The bases.
const (
	Unknown   Base = iota
	FromScan       // a directory that was scanned
	FromStart      // the directory that the program started in
	// FromStartOrAbove is FromStart, but with each "../" left out.
	FromStartOrAbove
)

// BaseOf returns where the paths start in a report that names its program.
func BaseOf(program string, format Format) Base {
	p := profileOf(strings.ToLower(program))
	if p == nil {
		return Unknown
	}
	if base, ok := p.fromIn[format]; ok {
		return base
	}
	return p.from
}

// Scanners returns the names of the programs that have a profile, and then some more names. It
// leaves out the engines.
func Scanners(more []string) (names []string) {
	for _, p := range profiles {
		names = append(names, p.programs[0])
	}
	for _, program := range more {
		names = append(names, NameOf(program))
	}
	return slices.DeleteFunc(names, IsEngine)
}

// IsEngine reports whether a program is Terraform or OpenTofu.
func IsEngine(program string) bool { return profileOf(program) == &terraform }

// profileOf returns the profile of a program, or nil.
func profileOf(program string) *profile {
	for _, p := range profiles {
		if slices.Contains(p.programs, NameOf(program)) {
			return p
		}
	}
	return nil
}

// NameOf returns the name of a program, without its directory or the ending that Windows gives it.
func NameOf(program string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(program), ".exe"), ".cmd")
}

// lookUp returns the flag that has a name.
func (p *profile) lookUp(name string) (flag, bool) {
	isIn := func(names string) bool { return slices.Contains(strings.Fields(names), name) }
	for _, f := range p.flags {
		if isIn(f.names) {
			return f, true
		}
	}
	if isIn(p.takesValue) {
		return flag{names: name}, true
	}
	return flag{names: name, takes: none}, isIn(p.takesNone)
}

// expand returns the long flag that starts with a text, if there is just one. Otherwise it
// returns the text.
func (p *profile) expand(text string) string {
	names := strings.Fields(p.takesValue + " " + p.takesNone)
	for _, f := range p.flags {
		names = append(names, strings.Fields(f.names)...)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, text) })
	if len(names) != 1 {
		return text
	}
	return names[0]
}

// name returns the long name of a flag, or "" for that of an operand.
func (f flag) name() string {
	name, _, _ := strings.Cut(f.names, " ")
	return name
}
