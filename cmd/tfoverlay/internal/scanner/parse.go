package scanner

import (
	"encoding/csv"
	"slices"
	"strings"
)

// parse reads the arguments into options, by the scanner's syntax.
func (inv *Invocation) parse(args []string) {
	onlyOperands := false
	for len(args) > 0 {
		var o *Option
		switch {
		case onlyOperands || !isFlag(args[0]):
			o = &Option{Values: args[:1], words: args[:1]}
		case args[0] == "--":
			o = &Option{Flag: Flag{Names: "--"}, words: args[:1]}
			onlyOperands = true
		default:
			o = inv.parseFlag(args)
		}
		inv.options = append(inv.options, o)
		args = args[len(o.words):]
	}
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

// parseFlag reads the flag that args start with, and its values.
func (inv *Invocation) parseFlag(args []string) *Option {
	word := args[0]
	found, isKnown := inv.Scanner.Syntax().flagIn(word)
	o := &Option{Flag: found.Flag, words: args[:1]}
	if !isKnown {
		inv.ScansWholeTree = true
		o.Role = MaybePath
	}
	switch {
	case found.hasValue:
		o.lead = strings.TrimSuffix(word, found.value)
		o.Values = o.split(found.value)
	case o.Takes == Several:
		end := 1
		for end < len(args) && !isFlag(args[end]) {
			end++
		}
		o.words = args[:end]
		o.Values = args[1:end]
	case o.Takes != None && len(args) > 1:
		o.words = args[:2]
		o.Values = o.split(args[1])
	}
	return o
}

// A flagWord is an argument that starts with a flag.
type flagWord struct {
	Flag
	value    string // the text after the flag in the same argument, without any "="
	hasValue bool
}

// flagIn returns the flag in an argument. It reports false if the syntax has no such flag.
func (s *Syntax) flagIn(word string) (flagWord, bool) {
	name, value, hasValue := strings.Cut(word, "=")
	if s.LongDash {
		name = "--" + strings.TrimLeft(name, "-")
	}
	if s.Abbreviates && strings.HasPrefix(name, "--") {
		name = s.expand(name)
	}
	f, isKnown := s.LookUp(name)
	if !isKnown && !s.LongDash {
		if last, ok := s.lastLetterIn(word); ok {
			return last, true
		}
	}
	return flagWord{Flag: f, value: value, hasValue: hasValue}, isKnown
}

// lastLetterIn reads a group of one-letter flags, and returns the last flag. The first letter that takes a value
// ends the group, so "-qofile" is "-q -o file".
func (s *Syntax) lastLetterIn(word string) (flagWord, bool) {
	for i := 1; i < len(word) && word[i] != '-'; i++ {
		letter, isKnown := s.LookUp("-" + word[i:i+1])
		if !isKnown {
			break
		}
		if rest := word[i+1:]; letter.Takes != None || rest == "" {
			return flagWord{Flag: letter, value: strings.TrimPrefix(rest, "="), hasValue: rest != ""}, true
		}
	}
	return flagWord{}, false
}

// split returns the values that one argument gives a flag.
func (f Flag) split(word string) []string {
	if f.Takes != Commas {
		return []string{word}
	}
	values, err := csv.NewReader(strings.NewReader(word)).Read()
	if err != nil {
		return []string{word}
	}
	return values
}

// supply adds an option for a flag that is not on the command line. The argument file names the settings file that
// the values came from, if any. The option goes before any "--", in case it is later written to the command line.
func (inv *Invocation) supply(f Flag, values []string, file string) *Option {
	o := &Option{Flag: f, Values: values, File: file, lead: f.name() + "="}
	end := slices.IndexFunc(inv.options, func(o *Option) bool { return o.Names == "--" })
	if end < 0 {
		end = len(inv.options)
	}
	inv.options = slices.Insert(inv.options, end, o)
	return o
}
