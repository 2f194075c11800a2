package hclmerge

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// IsConfig reports whether Terraform or OpenTofu would read a file of this name,
// given without its directory, as a primary or an override file.
func IsConfig(name string) bool {
	_, ok := parseName(name)
	return ok
}

// A fileName is the name of a configuration file, taken apart.
type fileName struct {
	stem       string
	tofu, json bool
}

func parseName(name string) (n fileName, ok bool) {
	name, n.json = strings.CutSuffix(name, ".json")
	if n.stem, ok = strings.CutSuffix(name, ".tf"); !ok {
		n.stem, ok = strings.CutSuffix(name, ".tofu")
		n.tofu = true
	}
	return n, ok && name[0] != '.'
}

func (n fileName) overrides() bool {
	return n.stem == "override" || strings.HasSuffix(n.stem, "_override")
}

// shadow returns the name of the file that OpenTofu would read in place of n.
func (n fileName) shadow() string {
	if n.json {
		return n.stem + ".tofu.json"
	}
	return n.stem + ".tofu"
}

func isJSON(name string) bool { return strings.HasSuffix(name, ".json") }

// A roster is the part that each file of a directory plays. Its lists are in
// bytewise order, which is the order that overrides apply in.
type roster struct {
	primaries, overrides, shadowed []string
	// undecided is a .tofu file that makes the dialect matter, if none was chosen.
	undecided string
}

func newRoster(entries map[string]fs.FileMode, dialect Dialect) (r roster) {
	var overridden bool
	var firstTofu string
	for name, mode := range entries {
		n, ok := parseName(name)
		if !ok || mode.IsDir() {
			continue
		}
		overridden = overridden || n.overrides()
		if n.tofu && (firstTofu == "" || name < firstTofu) {
			firstTofu = name
		}
		switch {
		case n.tofu && dialect != OpenTofu:
		case !n.tofu && dialect == OpenTofu && hasFile(entries, n.shadow()):
			r.shadowed = append(r.shadowed, name)
		case n.overrides():
			r.overrides = append(r.overrides, name)
		default:
			r.primaries = append(r.primaries, name)
		}
	}
	if overridden && dialect != Terraform && dialect != OpenTofu {
		r.undecided = firstTofu
	}
	slices.Sort(r.overrides)
	if len(r.overrides) > 0 {
		slices.Sort(r.primaries)
	}
	return r
}

func hasFile(entries map[string]fs.FileMode, name string) bool {
	mode, ok := entries[name]
	return ok && !mode.IsDir()
}

// home returns the primary that takes what no other claims: the last native
// one, else the last in JSON, else a new one.
func (r roster) home(entries map[string]fs.FileMode) (name string, isNew bool) {
	for _, json := range []bool{false, true} {
		for _, name := range slices.Backward(r.primaries) {
			if isJSON(name) == json && entries[name].IsRegular() {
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
