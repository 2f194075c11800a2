package scanner

import (
	"encoding/csv"
	"slices"
	"strings"
)

// A Twin is the copy that a program is to run in.
type Twin struct {
	Root string // the directory that stands for the root of the disk, or "" if the program runs on disk
	Temp string // a private directory, for changed settings
	// HasNative and HasJSON say that the twin has merged or converted text in that syntax.
	HasNative, HasJSON bool
	Largest            int // the size in bytes of the largest merged or converted file
	// Values maps each value that must change to its replacements.
	Values map[Value][]string
}

// Rewrite changes inv to run in a twin. It returns the command line, and the environment variables to add. A
// changed value always goes on the command line, where it takes precedence over the environment variable or the
// settings file that it came from.
func (inv *Invocation) Rewrite(t Twin) (argv, env []string, err error) {
	for _, o := range inv.options {
		if !o.IsFixed {
			o.Set(inv.valuesInTwin(o, t))
		}
	}
	if adapter, ok := inv.Scanner.(Adapter); ok {
		err = adapter.Adapt(inv, t)
	}
	return inv.CommandLine(), inv.env, err
}

// valuesInTwin returns the values that an option must have in a twin.
func (inv *Invocation) valuesInTwin(o *Option, t Twin) (values []string) {
	for i, text := range o.Values {
		replacements, isReplaced := t.Values[inv.value(o, i)]
		if !isReplaced {
			replacements = []string{text}
		}
		values = append(values, replacements...)
	}
	if o.Patterns != nil && t.Root != "" {
		for i, pattern := range values {
			values[i] = o.Patterns.InTwin(pattern, t.Root)
		}
	}
	return values
}

// CommandLine returns the program and its arguments, with all the changes so far.
func (inv *Invocation) CommandLine() []string {
	argv := []string{inv.argv[0]}
	for _, o := range inv.options {
		argv = append(argv, o.words...)
	}
	return argv
}

// Set changes the values of an option. If the values differ from the old ones, Set also rewrites the option's
// arguments on the command line.
func (o *Option) Set(values []string) {
	if slices.Equal(values, o.Values) {
		return
	}
	o.Values = values
	if o.StaysInFile {
		return
	}
	var flagWord []string
	if len(o.words) > 1 {
		flagWord = o.words[:1]
	}
	if o.Takes == Commas {
		var list strings.Builder
		_ = csv.NewWriter(&list).WriteAll([][]string{values}) // Writing to a strings.Builder cannot fail.
		values = []string{strings.TrimSuffix(list.String(), "\n")}
	}
	o.words = nil
	for i, value := range values {
		if i == 0 || o.Takes != Several {
			o.words = append(o.words, flagWord...)
		}
		o.words = append(o.words, o.lead+value)
	}
}

// CommandLinesByValue returns a command line for each value of a flag, in which the flag has only that value.
func (inv *Invocation) CommandLinesByValue(name string) (lines [][]string) {
	uses := inv.Uses(name)
	for _, use := range uses {
		for _, value := range use.Values {
			single := *use
			single.Values = nil
			single.Set([]string{value})
			part := *inv
			part.options = slices.Clone(inv.options)
			part.options[slices.Index(part.options, use)] = &single
			part.options = slices.DeleteFunc(part.options, func(o *Option) bool { return slices.Contains(uses, o) })
			lines = append(lines, part.CommandLine())
		}
	}
	return lines
}
