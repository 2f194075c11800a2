// Package modfile says what part a file plays in its module, by its name alone.
package modfile

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
)

// A Dialect is the engine whose rules apply. Any other value than the two below
// means that none was chosen, and then the rules are Terraform's.
type Dialect int

// The dialects.
const (
	Terraform Dialect = iota + 1
	OpenTofu
)

// String returns the name of the engine.
func (d Dialect) String() string {
	if d == OpenTofu {
		return "OpenTofu"
	}
	return "Terraform"
}

// IsConfig reports whether either engine would read a file of this name.
func IsConfig(name string) bool {
	_, ok := parse(name)
	return ok
}

// IsOverride reports whether either engine would read it as an override file.
func IsOverride(name string) bool {
	n, ok := parse(name)
	return ok && n.isOverride()
}

// MentionsOverride reports whether a name has "override" in it, in any case.
func MentionsOverride(name string) bool { return strings.Contains(strings.ToLower(name), "override") }

// SyntaxOf returns the syntax of a configuration file.
func SyntaxOf(name string) source.Syntax {
	if strings.HasSuffix(name, ".json") {
		return source.JSON
	}
	return source.Native
}

// A fileName is the name of a configuration file, taken apart.
type fileName struct {
	stem       string
	tofu, json bool
}

func parse(name string) (n fileName, ok bool) {
	name, n.json = strings.CutSuffix(name, ".json")
	n.stem, ok = strings.CutSuffix(name, ".tf")
	if !ok {
		n.stem, ok = strings.CutSuffix(name, ".tofu")
		n.tofu = true
	}
	return n, ok && name[0] != '.'
}

func (n fileName) isOverride() bool {
	return n.stem == "override" || strings.HasSuffix(n.stem, "_override")
}

// tofuName returns the name of the file that OpenTofu would read in place of n.
func (n fileName) tofuName() string {
	if n.json {
		return n.stem + ".tofu.json"
	}
	return n.stem + ".tofu"
}

// Roles sorts the configuration files of a directory by the part that they play.
type Roles struct {
	// These two are in bytewise order, which is the order that overrides apply in.
	Primaries, Overrides []string
	// Shadowed has the files that OpenTofu passes over for a .tofu file.
	Shadowed []string
	// Undecided is a .tofu file that makes the dialect matter, if none was chosen.
	Undecided string
}

// Classify returns the roles of a directory's entries, which are given with
// their types.
func Classify(entries map[string]fs.FileMode, dialect Dialect) (r Roles) {
	var anyOverride bool
	var firstTofu string
	for name, mode := range entries {
		n, ok := parse(name)
		if !ok || mode.IsDir() {
			continue
		}
		anyOverride = anyOverride || n.isOverride()
		if n.tofu && (firstTofu == "" || name < firstTofu) {
			firstTofu = name
		}
		switch {
		case n.tofu && dialect != OpenTofu:
		case !n.tofu && dialect == OpenTofu && hasFile(entries, n.tofuName()):
			r.Shadowed = append(r.Shadowed, name)
		case n.isOverride():
			r.Overrides = append(r.Overrides, name)
		default:
			r.Primaries = append(r.Primaries, name)
		}
	}
	if anyOverride && dialect != Terraform && dialect != OpenTofu {
		r.Undecided = firstTofu
	}
	slices.Sort(r.Overrides)
	slices.Sort(r.Primaries)
	return r
}

func hasFile(entries map[string]fs.FileMode, name string) bool {
	mode, ok := entries[name]
	return ok && !mode.IsDir()
}

// Home returns the primary that takes what no other claims: the last native
// one, else the last in JSON, else a new one.
func (r Roles) Home(entries map[string]fs.FileMode) (name string, isNew bool) {
	for _, syntax := range []source.Syntax{source.Native, source.JSON} {
		for _, name := range slices.Backward(r.Primaries) {
			if SyntaxOf(name) == syntax && entries[name].IsRegular() {
				return name, false
			}
		}
	}
	name = "main.tf"
	for i := 2; ; i++ {
		if _, taken := entries[name]; !taken {
			return name, true
		}
		name = fmt.Sprintf("main_%d.tf", i)
	}
}

// NativeName returns the name of a primary in the native view, where each ends in
// ".tf".
func NativeName(name string, entries map[string]fs.FileMode) string {
	if strings.HasSuffix(name, ".tf") {
		return name
	}
	for {
		name += ".tf"
		if _, taken := entries[name]; !taken {
			return name
		}
	}
}
