package tool

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// parse reads the arguments into options, by the profile's flags.
func (inv *Invocation) parse(args []string) {
	onlyOperands := false
	for len(args) > 0 {
		o := &option{words: args[:1], values: args[:1]}
		switch {
		case onlyOperands || !isFlag(args[0]):
		case args[0] == "--":
			o.names, o.values, onlyOperands = "--", nil, true
		default:
			o = inv.parseFlag(args)
		}
		inv.options, args = append(inv.options, o), args[len(o.words):]
	}
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

// parseFlag reads the flag that args start with, and its values.
func (inv *Invocation) parseFlag(args []string) *option {
	word := args[0]
	name, value, attached := strings.Cut(word, "=")
	if inv.profile.longDash {
		name = "--" + strings.TrimLeft(name, "-")
	}
	if inv.profile.abbreviates && strings.HasPrefix(name, "--") {
		name = inv.profile.expand(name)
	}
	f, known := inv.profile.lookUp(name)
	// In -qofile, each letter is a flag, up to the first that takes a value.
	for i := 1; !known && !inv.profile.longDash && i < len(word) && word[i] != '-'; i++ {
		letter, ok := inv.profile.lookUp("-" + word[i:i+1])
		if !ok {
			break
		}
		if letter.takes != none || i+1 == len(word) {
			f, known, value, attached = letter, true, strings.TrimPrefix(word[i+1:], "="), i+1 < len(word)
		}
	}
	if !known {
		inv.ScansWholeTree, f.role = true, MaybePath
	}
	o := &option{flag: f, words: args[:1]}
	switch {
	case attached:
		o.lead, o.values = word[:len(word)-len(value)], f.split(value)
	case f.takes == several:
		end := 1 + slices.IndexFunc(append(slices.Clone(args[1:]), "--"), isFlag)
		o.words, o.values = args[:end], args[1:end]
	case f.takes != none && len(args) > 1:
		o.words, o.values = args[:2], f.split(args[1])
	}
	return o
}

// split returns the values that one word gives a flag.
func (f flag) split(word string) []string {
	if f.takes == commas {
		if values, err := csv.NewReader(strings.NewReader(word)).Read(); err == nil {
			return values
		}
	}
	return []string{word}
}

// splitSetting is split for a variable, or for a string in a settings file.
func (inv *Invocation) splitSetting(f flag, text string) []string {
	if f.takes == commas && inv.profile.spacesPart {
		return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	}
	return f.split(text)
}

// supply gives values to a flag that the command line does not have.
func (inv *Invocation) supply(f flag, values []string, file string) *option {
	o := &option{flag: f, values: values, lead: f.name() + "=", file: file}
	end := slices.IndexFunc(inv.options, func(o *option) bool { return o.names == "--" })
	if end < 0 {
		end = len(inv.options)
	}
	inv.options = slices.Insert(inv.options, end, o)
	return o
}

func (inv *Invocation) readEnvironment() {
	for _, f := range inv.profile.flags {
		if value := os.Getenv(f.variable); value != "" && len(inv.uses(f.name())) == 0 {
			inv.supply(f, inv.splitSetting(f, value), "")
		}
	}
}

// readSettings passes over a file that it cannot read. If that matters, the program
// says so itself.
func (inv *Invocation) readSettings(files []string) {
	for _, file := range files {
		settings := map[string][]string{}
		flatten(inv.readYAML(file), "", settings)
		for _, f := range inv.profile.flags {
			var values []string
			for _, text := range settings[f.key] {
				if _, isList := settings[f.key+"[]"]; isList {
					values = append(values, f.split(text)...)
				} else {
					values = append(values, inv.splitSetting(f, text)...)
				}
			}
			if f.key != "" && len(values) > 0 && len(inv.uses(f.name())) == 0 {
				inv.supply(f, values, file)
			}
		}
	}
}

// A yamlValue is a mapping, a list or a scalar, as the YAML decoder has it.
type yamlValue = any

func (inv *Invocation) readYAML(file string) (root yamlValue) {
	_ = yaml.Unmarshal(disk.ReadRegular(inv.Path(file)), &root) // The program reports a fault itself.
	return root
}

// flatten files each scalar within a value under its keys, joined by dots. The key of a list is
// also there with "[]" after it.
func flatten(value yamlValue, key string, into map[string][]string) {
	switch value := value.(type) {
	case nil:
	case map[string]yamlValue:
		for name, inner := range value {
			flatten(inner, strings.TrimPrefix(key+"."+strings.ToLower(name), "."), into)
		}
	case []yamlValue:
		into[key+"[]"] = nil
		for _, inner := range value {
			flatten(inner, key, into)
		}
	default:
		if text := fmt.Sprint(value); text != "" {
			into[key] = append(into[key], text)
		}
	}
}
