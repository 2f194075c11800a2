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
	// Scanner is the program, or nil if it is none that we know.
	Scanner Scanner
	// Dir is the real directory that it starts in.
	Dir string
	// IsForReview says that it has been asked for its findings. Nothing that it writes may then reach the
	// disk, so it always needs a twin.
	IsForReview bool
	// ScansNothing says that this call reads no Terraform, or must edit it on disk.
	ScansNothing bool
	// ScansWholeTree says that it may read all below Dir, beside what its values name.
	ScansWholeTree bool
	// Shallow says that it does not scan the directories below those that it is given.
	Shallow bool
	// OneTarget says that it takes only one path to scan.
	OneTarget bool
	// Remote is what it is told to scan, if that is not on this disk.
	Remote string
	// From is where the paths in its own formats of report start.
	From Base
	// Roots has the directories that FromScan stands for, if those are not the ones that it scans.
	Roots []string

	argv    []string
	options []*Option
	// inherited has the environment variables that the program starts with, and env those that we add.
	inherited, env []string
}

// Needs says what a program needs of the view.
type Needs struct {
	// Dialect is the engine that the program is, if it is one.
	Dialect hclmerge.Dialect
	// KeepsJSON says that a .tf.json file must stay as it is, even in the native view.
	KeepsJSON bool
	// KeepsSyntax says that it gets the native view only if the user asks for that.
	KeepsSyntax bool
	// Secrets says that it looks for secrets, so it must also see the text that the view has lost.
	Secrets bool
	// OnlySecrets says that it looks for nothing else in Terraform.
	OnlySecrets bool
	// SkipsTfvars says that it evaluates variables, but reads no tfvars file unless it is told to.
	SkipsTfvars bool
	// SkipsLinks says that it scans nothing behind a symlink, and reports no failure for that.
	SkipsLinks bool
	// NeedsInstalled says that it fetches no module, and may fail if one is not installed.
	NeedsInstalled bool
	// NeedsEveryModule says that it fails on a directory whose configuration is left out.
	NeedsEveryModule bool
	// DataDir is a directory like .terraform, in which it also looks for installed modules. It may be empty.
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

// readUnknown interprets no flag. Each argument may be a path, and so may what follows its first "=".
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

// Name returns that of the program, as [NameOf] gives it.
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
