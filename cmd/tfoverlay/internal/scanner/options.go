package scanner

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// An Option is one use of a flag, or an operand.
type Option struct {
	Flag
	// Values lists the option's values. To change them, call [Option.Set].
	Values []string
	// Within is the directory that the option's paths are relative to, if the program changes to another
	// directory, as with --chdir.
	Within string
	// File is the settings file that the option came from, if any.
	File string
	// IsFixed marks something that the program does without a flag, and that tfoverlay therefore cannot change.
	IsFixed bool
	// StaysInFile says that no flag can set the option, but that an [Adapter] writes changed values to a copy of
	// File.
	StaysInFile bool

	// words holds the option's arguments on the command line. It is nil for an option that is set elsewhere.
	words []string
	// lead is the text before the value in its argument, such as "--output=". If it is empty, the flag is
	// an argument of its own, or there is no flag.
	lead string
}

// IsAttached reports whether the value of o is in the same argument as its flag, as in --output=a.
func (o *Option) IsAttached() bool { return o.lead != "" }

// A Value is a single value that a program is given on its command line, in its environment, or in a settings
// file.
type Value struct {
	Text  string
	Role  Role
	Start string // the absolute path that a relative Text starts at

	option *Option
	index  int
}

// Path returns the absolute path that v means, if it is a path.
func (v Value) Path() string { return disk.From(v.Start, v.Text) }

// String names v for a message.
func (v Value) String() string {
	if v.option.File != "" {
		return fmt.Sprintf("%q in %s", v.Text, v.option.File)
	}
	return fmt.Sprintf("%q", v.option.lead+v.Text)
}

// Values returns the values that have any of the given roles.
func (inv *Invocation) Values(roles ...Role) (values []Value) {
	for _, o := range inv.options {
		if !slices.Contains(roles, o.Role) {
			continue
		}
		for i := range o.Values {
			values = append(values, inv.value(o, i))
		}
	}
	return values
}

func (inv *Invocation) value(o *Option, i int) Value {
	return Value{Text: o.Values[i], Role: o.Role, Start: inv.Path(o.Within), option: o, index: i}
}

// Uses returns the options of a flag, by its long name.
func (inv *Invocation) Uses(name string) []*Option {
	return slices.DeleteFunc(slices.Clone(inv.options), func(o *Option) bool { return o.name() != name })
}

// Has reports whether a flag is used.
func (inv *Invocation) Has(name string) bool { return len(inv.Uses(name)) > 0 }

// Operands returns the arguments that are neither a flag nor its value.
func (inv *Invocation) Operands() []*Option { return inv.Uses("") }

// Texts returns all the values of a flag.
func (inv *Invocation) Texts(name string) (texts []string) {
	for _, o := range inv.Uses(name) {
		texts = append(texts, o.Values...)
	}
	return texts
}

// Last returns the last value of a flag, or otherwise if the flag has no value.
func (inv *Invocation) Last(name, otherwise string) string {
	texts := inv.Texts(name)
	if len(texts) == 0 {
		return otherwise
	}
	return texts[len(texts)-1]
}

// IsOn reports whether a boolean flag is used and is true.
func (inv *Invocation) IsOn(name string) bool {
	isTrue, _ := strconv.ParseBool(inv.Last(name, "true"))
	return isTrue && inv.Has(name)
}

// TakeSubcommand returns the first operand if it is among the given words, and otherwise "". Either way, that
// argument no longer counts as an operand.
func (inv *Invocation) TakeSubcommand(among ...string) string {
	for _, o := range inv.Operands() {
		o.Names = "subcommand"
		if slices.Contains(among, o.Values[0]) {
			return o.Values[0]
		}
		// If there is an unknown flag, the operand may be that flag's value, so the next operand is tried too.
		if !inv.ScansWholeTree {
			break
		}
	}
	return ""
}

// Add adds an option that is not on the command line, because it is fixed or stays in its file.
func (inv *Invocation) Add(o *Option) { inv.options = append(inv.options, o) }

// Imply adds paths that the program uses without being told. For a role that takes patterns, the paths are globs
// relative to the scanned directory.
func (inv *Invocation) Imply(role Role, paths ...string) {
	inv.Add(&Option{Flag: Flag{Names: "implied", Role: role, Patterns: GlobsInScan}, Values: paths, IsFixed: true})
}

// Force puts a flag on the command line with the given value, in place of any other use of the flag. If the flag
// is not in [Syntax.Flags], pass all of its names, with the long name first.
func (inv *Invocation) Force(value string, names ...string) {
	inv.Drop(names...)
	inv.supply(Flag{Names: names[0]}, nil, "").Set([]string{value})
}

// Drop takes some flags off the command line.
func (inv *Invocation) Drop(names ...string) {
	inv.options = slices.DeleteFunc(inv.options, func(o *Option) bool { return slices.Contains(names, o.name()) })
}
