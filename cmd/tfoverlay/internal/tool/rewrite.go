package tool

import (
	"encoding/csv"
	"slices"
	"strings"
)

// A Twin is the copy that a program is to run in.
type Twin struct {
	Root string // the twin of the root of the disk, or "" if the program runs on disk
	Temp string // a private directory, for changed settings
	// These say that it has merged or converted text in native syntax, and in JSON.
	HasNative, HasJSON bool
	Largest            int // the size of the largest file with such text
	// Values has what takes the place of each value that must change.
	Values map[Value][]string
}

// Rewrite returns the command line for a twin, and what to add to the environment.
// A value that has to change goes on the command line, which beats the variable or
// the settings file that it came from.
func (inv *Invocation) Rewrite(t Twin) (argv, env []string, err error) {
	for _, o := range inv.options {
		if o.implied {
			continue
		}
		var values []string
		for i := range o.values {
			texts, changes := t.Values[inv.value(o, i)]
			if !changes {
				texts = o.values[i : i+1]
			}
			for _, text := range texts {
				if o.patterns != nil && t.Root != "" {
					text = o.patterns.inTwin(text, t.Root)
				}
				values = append(values, text)
			}
		}
		o.set(values)
	}
	if inv.profile != nil && inv.profile.adapt != nil {
		err = inv.profile.adapt(inv, t)
	}
	argv = []string{inv.argv[0]}
	for _, o := range inv.options {
		argv = append(argv, o.words...)
	}
	return argv, inv.env, err
}

// set changes the values of an option, and spells it anew if they differ.
func (o *option) set(values []string) {
	if slices.Equal(values, o.values) {
		return
	}
	o.values = values
	if o.entry != nil {
		o.entry["paths"] = values
		return
	}
	var flagWord []string
	if len(o.words) > 1 {
		flagWord = o.words[:1]
	}
	if o.takes == commas {
		var list strings.Builder
		_ = csv.NewWriter(&list).WriteAll([][]string{values}) // A builder takes any write.
		values = []string{strings.TrimSuffix(list.String(), "\n")}
	}
	o.words = nil
	for i, value := range values {
		if i == 0 || o.takes != several {
			o.words = append(o.words, flagWord...)
		}
		o.words = append(o.words, o.lead+value)
	}
}
