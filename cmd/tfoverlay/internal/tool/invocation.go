package tool

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// An Invocation is a command line, as its program will understand it.
type Invocation struct {
	Needs
	// Dir is the real directory that it starts in.
	Dir string
	// IsPlain says that the program has no profile.
	IsPlain bool
	// MustNotWrite says that nothing that it writes may reach the disk, so it always needs a twin.
	MustNotWrite bool
	// ScansNothing says that this call reads no Terraform, or must edit it on disk.
	ScansNothing bool
	// ScansWholeTree says that it may read all below Dir, beside what its values name.
	ScansWholeTree bool
	// Shallow says that it does not scan the directories below those that it is given.
	Shallow bool
	// NeedsEveryModule says that it fails on a directory whose configuration is left out.
	NeedsEveryModule bool
	// OneTarget says that it takes only one path to scan.
	OneTarget bool
	// Remote is what it is told to scan, if that is not on this disk.
	Remote string
	// From is where the paths in its reports start, unless [BaseOf] knows better.
	From Base
	// Roots has the directories that FromScan stands for, if those are not the ones
	// that it scans.
	Roots []string

	argv    []string
	profile *profile
	options []*option
	env     []string // to add to the environment
	// ignoreList is Trivy's, if some of the options are paths in it.
	ignoreList yamlValue
}

// An option is one use of a flag, or an operand.
type option struct {
	flag
	values []string
	// words is how the command line has it. It is nil for what is set elsewhere.
	words []string
	// lead is the text before the value in its word, such as "--output=". If it is
	// empty, the flag is a word of its own or there is none.
	lead string
	// file is the settings file that has it, if any.
	file string
	// implied marks what the program does unasked. It cannot be changed.
	implied bool
	// within is the directory that its paths start at, if the program moves there.
	within string
	// entry is the item of an ignore list that has it, if any.
	entry map[string]yamlValue
}

// A Value is one that a program is given: on its command line, in its environment,
// or in a settings file.
type Value struct {
	Text  string
	Role  Role
	Start string // the absolute path that a relative Text starts at

	option *option
	index  int
}

// Path returns the absolute path that v means, if it is a path.
func (v Value) Path() string { return disk.From(v.Start, v.Text) }

// Path returns the absolute path that the program means by p.
func (inv *Invocation) Path(p string) string { return disk.From(inv.Dir, p) }

// String names v for a message.
func (v Value) String() string {
	if v.option.file != "" {
		return fmt.Sprintf("%q in %s", v.Text, v.option.file)
	}
	return fmt.Sprintf("%q", v.option.lead+v.Text)
}

// Read returns what a command line means in the real directory dir. It reads the environment, and
// the program's settings files.
func Read(argv []string, dir string) *Invocation {
	p := profileOf(argv[0])
	if p == nil {
		return readPlain(argv, dir)
	}
	inv := &Invocation{Needs: p.needs, Dir: dir, From: p.from, argv: argv, profile: p}
	inv.parse(argv[1:])
	inv.readEnvironment()
	if p.settings != nil {
		files := p.settings(inv)
		inv.readSettings(files)
		inv.imply(Settings, files...)
	}
	inv.ScansNothing = inv.isOn("--help", "--version")
	p.complete(inv)
	for _, o := range inv.uses("") {
		if inv.ScansWholeTree { // A flag that we do not know may take it for its value.
			o.role = MaybePath
		}
	}
	return inv
}

// readPlain interprets no flag. Each word may be a path, and so may what follows its first "=".
func readPlain(argv []string, dir string) *Invocation {
	inv := &Invocation{Needs: Needs{KeepsSyntax: true, DataDir: os.Getenv("TF_DATA_DIR")}, Dir: dir, IsPlain: true, ScansWholeTree: true, argv: argv}
	for _, word := range argv[1:] {
		o := &option{flag: flag{role: MaybePath}, words: []string{word}, values: []string{word}}
		if name, value, ok := strings.Cut(word, "="); ok && !inv.exists(word) && !filepath.IsAbs(word) {
			o.lead, o.values = name+"=", []string{value}
		}
		inv.options = append(inv.options, o)
	}
	return inv
}

func (inv *Invocation) exists(p string) bool {
	_, err := os.Lstat(inv.Path(p))
	return err == nil
}

// Name returns that of the program, as [NameOf] gives it.
func (inv *Invocation) Name() string { return NameOf(inv.argv[0]) }

// PassesOver returns why the program does not read a file of the view, with the remedy, or "" if it
// does. The name is from the directory that it scans. Sources has the files on disk that the text is
// from, and isCalled says that a module block leads to the directory.
func (inv *Invocation) PassesOver(name string, sources []string, isCalled bool) string {
	if inv.profile == nil || inv.profile.passesOver == nil {
		return ""
	}
	return inv.profile.passesOver(inv, name, sources, isCalled)
}

// Values returns those that have any of some roles.
func (inv *Invocation) Values(roles ...Role) (values []Value) {
	for _, o := range inv.options {
		for i := 0; i < len(o.values) && slices.Contains(roles, o.role); i++ {
			values = append(values, inv.value(o, i))
		}
	}
	return values
}

func (inv *Invocation) value(o *option, i int) Value {
	return Value{o.values[i], o.role, inv.Path(o.within), o, i}
}

// uses returns the options of a flag, by its long name, or the operands for "".
func (inv *Invocation) uses(name string) []*option {
	return slices.DeleteFunc(slices.Clone(inv.options), func(o *option) bool { return o.name() != name })
}

// texts returns all the values of a flag.
func (inv *Invocation) texts(name string) (texts []string) {
	for _, o := range inv.uses(name) {
		texts = append(texts, o.values...)
	}
	return texts
}

// last returns the value of a flag that holds only one, or else its default.
func (inv *Invocation) last(name, otherwise string) string {
	if texts := inv.texts(name); len(texts) > 0 {
		return texts[len(texts)-1]
	}
	return otherwise
}

// isOn reports whether any of some flags that are true or false is true.
func (inv *Invocation) isOn(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		isTrue, _ := strconv.ParseBool(inv.last(name, "true"))
		return isTrue && len(inv.uses(name)) > 0
	})
}

// subcommand returns the first operand that is one of some words, or "". From then on it is no operand.
func (inv *Invocation) subcommand(among ...string) string {
	for _, o := range inv.uses("") {
		o.names = "subcommand" // Any before it is the value of a flag that we do not know.
		if slices.Contains(among, o.values[0]) {
			return o.values[0]
		}
		if !inv.ScansWholeTree {
			break
		}
	}
	return ""
}

// imply adds paths, or globs from the directory scanned, that the program uses without being told.
func (inv *Invocation) imply(role Role, paths ...string) {
	inv.options = append(inv.options, &option{flag: flag{names: "implied", role: role, patterns: inScan}, values: paths, implied: true})
}
