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
	// Values has its values. To change them, call [Option.Set].
	Values []string
	// Within is the directory that its paths start at, if the program moves there.
	Within string
	// File is the settings file that has it, if any.
	File string
	// IsFixed marks what the program does without a flag, so that we cannot change it.
	IsFixed bool
	// StaysInFile says that it has no flag either, but that an [Adapter] writes new values to a copy of File.
	StaysInFile bool

	// words is how the command line has it. It is nil for what is set elsewhere.
	words []string
	// lead is the text before the value in its argument, such as "--output=". If it is empty, the flag is
	// an argument of its own, or there is no flag.
	lead string
}

// IsAttached reports whether the value of o is in the same argument as its flag, as in --output=a.
func (o *Option) IsAttached() bool { return o.lead != "" }

// A Value is one that a program is given: on its command line, in its environment, or in a settings file.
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

// Values returns those that have any of some roles.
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
	return Value{o.Values[i], o.Role, inv.Path(o.Within), o, i}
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

// Last returns the value of a flag that holds only one, or else its default.
func (inv *Invocation) Last(name, otherwise string) string {
	texts := inv.Texts(name)
	if len(texts) == 0 {
		return otherwise
	}
	return texts[len(texts)-1]
}

// IsOn reports whether a flag that is true or false is true.
func (inv *Invocation) IsOn(name string) bool {
	isTrue, _ := strconv.ParseBool(inv.Last(name, "true"))
	return isTrue && inv.Has(name)
}

// TakeSubcommand returns the first operand if it is one of some words, or else "". From then on, that
// argument is no operand.
func (inv *Invocation) TakeSubcommand(among ...string) string {
	for _, o := range inv.Operands() {
		o.Names = "subcommand"
		if slices.Contains(among, o.Values[0]) {
			return o.Values[0]
		}
		if !inv.ScansWholeTree { // Otherwise the operand may be the value of a flag that we do not know.
			break
		}
	}
	return ""
}

// Add adds an option that is not on the command line, because it is fixed or stays in its file.
func (inv *Invocation) Add(o *Option) { inv.options = append(inv.options, o) }

// Imply adds paths, or globs from the directory scanned, that the program uses without being told.
func (inv *Invocation) Imply(role Role, paths ...string) {
	inv.Add(&Option{Flag: Flag{Names: "implied", Role: role, Patterns: GlobsInScan}, Values: paths, IsFixed: true})
}

// Force gives a flag a value that beats any other. If the flag is not in [Syntax.Flags], name it in
// each of its spellings, the long one first.
func (inv *Invocation) Force(value string, names ...string) {
	inv.Drop(names...)
	inv.supply(Flag{Names: names[0]}, nil, "").Set([]string{value})
}

// Drop takes some flags off the command line.
func (inv *Invocation) Drop(names ...string) {
	inv.options = slices.DeleteFunc(inv.options, func(o *Option) bool { return slices.Contains(names, o.name()) })
}
