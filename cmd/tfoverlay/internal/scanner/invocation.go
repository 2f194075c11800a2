package scanner

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// An Invocation is a command line, as its program will understand it.
type Invocation struct {
	Needs
	// Scanner is the program, or nil if the program is unknown.
	Scanner Scanner
	// Dir is the directory that the program starts in, with symlinks resolved.
	Dir string
	// IsForReview says that the program runs for a review. Nothing that the program writes may then reach the
	// disk, so it always needs a twin.
	IsForReview bool
	// ScansNothing says that this call reads no Terraform, or that it must edit the files on disk, as "tflint
	// --fix" does.
	ScansNothing bool
	// ScansWholeTree says that the program may read anything below Dir, in addition to the paths that it is given.
	// An unknown flag sets this field.
	ScansWholeTree bool
	// Shallow says that the program does not scan the subdirectories of the directories that it is given.
	Shallow bool
	// OneTarget says that the program takes only one path to scan.
	OneTarget bool
	// Remote is the target of the scan if the target is not on this disk, such as the URL of a repository.
	Remote string
	// From is where the paths start in the program's own report formats.
	From Base
	// Roots lists the directories that [FromScan] stands for, if they differ from the directories that are
	// scanned.
	Roots []string

	argv      []string
	options   []*Option
	inherited []string // the environment variables that the program inherits
	env       []string // the environment variables that Setenv has added
}

// Needs says what a program needs of the view.
type Needs struct {
	// Dialect is set if the program is an engine, and says which engine.
	Dialect hclmerge.Dialect
	// KeepsJSON says that a .tf.json file must stay as it is, even in the native view.
	KeepsJSON bool
	// KeepsSyntax says that the program gets the native view only if the user asks for it.
	KeepsSyntax bool
	// Secrets says that the program looks for secrets, so it must also see the text that overrides replace.
	Secrets bool
	// OnlySecrets says that the program runs no other checks on Terraform files.
	OnlySecrets bool
	// SkipsTfvars says that the program evaluates variables, but reads only the tfvars files that it is given.
	SkipsTfvars bool
	// SkipsLinks says that the program silently skips whatever is behind a symlink.
	SkipsLinks bool
	// NeedsInstalled says that the program fetches no modules, and may fail if a module is not installed.
	NeedsInstalled bool
	// NeedsEveryModule says that the program fails on a directory whose configuration is left out.
	NeedsEveryModule bool
	// DataDir is another directory like .terraform, in which the program looks for installed modules. It is "" if
	// there is none.
	DataDir string
}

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

// Read returns what a command line means to a scanner in the real directory dir. It reads the
// environment, and the scanner's settings files. The scanner is nil for a program that we do not know.
func Read(s Scanner, argv []string, dir string) *Invocation {
	return ReadWith(s, argv, dir, os.Environ())
}

// ReadWith is like [Read], for a program whose environment is not ours.
func ReadWith(s Scanner, argv []string, dir string, environ []string) *Invocation {
	inv := &Invocation{Scanner: s, Dir: dir, argv: argv, inherited: environ}
	if s == nil {
		inv.readUnknown()
		return inv
	}
	inv.parse(argv[1:])
	inv.readEnvironment()
	if configurable, ok := s.(Configurable); ok {
		files := configurable.SettingsFiles(inv)
		inv.readSettings(files)
		inv.Imply(Settings, files...)
	}
	inv.ScansNothing = inv.IsOn("--help") || inv.IsOn("--version")
	s.Interpret(inv)
	if inv.ScansWholeTree { // A flag that we do not know may take any operand for its value.
		for _, o := range inv.Operands() {
			o.Role = MaybePath
		}
	}
	return inv
}

// readUnknown reads the command line of an unknown program. It interprets no flags. Each argument may be a path,
// and so may the part of an argument after the first "=".
func (inv *Invocation) readUnknown() {
	inv.ScansWholeTree = true
	inv.KeepsSyntax = true
	inv.DataDir = inv.Getenv("TF_DATA_DIR")
	for _, word := range inv.argv[1:] {
		o := &Option{Flag: Flag{Role: MaybePath}, Values: []string{word}, words: []string{word}}
		name, value, hasValue := strings.Cut(word, "=")
		if hasValue && !inv.Exists(word) && !filepath.IsAbs(word) {
			o.lead = name + "="
			o.Values = []string{value}
		}
		inv.options = append(inv.options, o)
	}
}

// Again reads the user's command line anew, without the changes that have been made to inv.
func (inv *Invocation) Again() *Invocation {
	return ReadWith(inv.Scanner, inv.argv, inv.Dir, inv.inherited)
}

// Name returns the name of the program, as [NameOf] gives it.
func (inv *Invocation) Name() string { return NameOf(inv.argv[0]) }

// Path returns the absolute path that the program means by p.
func (inv *Invocation) Path(p string) string { return disk.From(inv.Dir, p) }

// Exists reports whether anything is at a path that the program is given.
func (inv *Invocation) Exists(p string) bool {
	_, err := os.Lstat(inv.Path(p))
	return err == nil
}

// Getenv returns the value of an environment variable that the program starts with, or "".
func (inv *Invocation) Getenv(name string) string {
	for _, entry := range inv.inherited {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Setenv gives the program an environment variable.
func (inv *Invocation) Setenv(name, value string) { inv.env = append(inv.env, name+"="+value) }
