package scanner

import (
	"fmt"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// This file reads the flags that environment variables and settings files set.

func (inv *Invocation) readEnvironment() {
	for _, f := range inv.Scanner.Syntax().Flags {
		if f.Variable == "" || inv.Has(f.name()) {
			continue
		}
		if value := inv.Getenv(f.Variable); value != "" {
			inv.supply(f, inv.splitSetting(f, value), "")
		}
	}
}

// readSettings adds the flags that settings files set. It skips a file that it cannot read, because the program
// reports that error itself if it matters.
func (inv *Invocation) readSettings(files []string) {
	for _, file := range files {
		settings := Flatten(inv.ReadYAML(file))
		for _, f := range inv.Scanner.Syntax().Flags {
			if f.Key == "" || inv.Has(f.name()) {
				continue
			}
			if values := inv.valuesIn(settings, f); len(values) > 0 {
				inv.supply(f, values, file)
			}
		}
	}
}

// valuesIn returns the values that flattened settings give a flag.
func (inv *Invocation) valuesIn(settings map[string][]string, f Flag) (values []string) {
	_, isList := settings[f.Key+"[]"]
	for _, text := range settings[f.Key] {
		if isList {
			values = append(values, f.split(text)...)
		} else {
			values = append(values, inv.splitSetting(f, text)...)
		}
	}
	return values
}

// splitSetting returns the values in an environment variable, or in one string of a settings file.
func (inv *Invocation) splitSetting(f Flag, text string) []string {
	if f.Takes == Commas && inv.Scanner.Syntax().SplitsAtSpaces {
		return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	}
	return f.split(text)
}

// A YAML value is a mapping, a list or a scalar, as the decoder has it.
type YAML = any

// ReadYAML returns the contents of a YAML file that the program reads, or nil if the file cannot be read.
func (inv *Invocation) ReadYAML(file string) (root YAML) {
	_ = yaml.Unmarshal(disk.ReadRegular(inv.Path(file)), &root) // The program reports a syntax error itself.
	return root
}

// Flatten returns the scalars within a value, each under its path of lower-case keys joined by dots. A list also
// gets an empty entry whose key ends in "[]". For example, {scan: {skip-dirs: [a, b]}} gives "scan.skip-dirs" with
// the values a and b, and "scan.skip-dirs[]" with none.
func Flatten(value YAML) map[string][]string {
	scalars := map[string][]string{}
	flatten(value, "", scalars)
	return scalars
}

func flatten(value YAML, key string, into map[string][]string) {
	switch value := value.(type) {
	case nil:
	case map[string]YAML:
		for name, inner := range value {
			flatten(inner, strings.TrimPrefix(key+"."+strings.ToLower(name), "."), into)
		}
	case []YAML:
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
