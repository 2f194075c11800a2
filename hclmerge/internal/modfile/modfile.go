// Package modfile says what part a file plays in its module, by its name alone.
package modfile

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Dialect is the engine whose rules apply. Any other value than the two below
// means that none was chosen, and then the rules are Terraform's.
// [Classify] makes one exception, for a directory of .tofu files alone.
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

// IsOverride reports whether either engine would read a file of this name as an override file.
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

// parse takes a file's name apart, and reports whether the file is a configuration file.
func parse(name string) (n fileName, ok bool) {
	n.tofu = names.IsTofu(name)
	name, n.json = strings.CutSuffix(name, ".json")
	extension := path.Ext(name)
	n.stem = strings.TrimSuffix(name, extension)
	if !n.tofu && extension != ".tf" {
		return n, false
	}
	isHidden := name[0] == '.'
	return n, !isHidden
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
	// Primaries and Overrides are in bytewise order, which is the order that overrides apply in.
	Primaries, Overrides []string
	// Unread has the files that the chosen engine does not read. Terraform does not read
	// .tofu files, and OpenTofu does not read a file that a .tofu file shadows.
	Unread []string
	// Dialect is the chosen dialect. If none was chosen and all the configuration files
	// are .tofu files, Dialect is OpenTofu, since no other engine could deploy them.
	Dialect Dialect
	// If no dialect is chosen and the directory has both .tf and .tofu files, either Undecided
	// or Doubtful names the first .tofu file. Undecided is set if there are override files,
	// since the merge then depends on the dialect. Otherwise Doubtful is set.
	Undecided, Doubtful string
}

// Classify returns the roles of a directory's entries, which are given with
// their types.
func Classify(entries map[string]fs.FileMode, chosen Dialect) Roles {
	files := map[string]fileName{}
	var tofuFiles []string
	var anyOverride bool
	for name, mode := range entries {
		n, ok := parse(name)
		if !ok || mode.IsDir() {
			continue
		}
		files[name] = n
		if n.isOverride() {
			anyOverride = true
		}
		if n.tofu {
			tofuFiles = append(tofuFiles, name)
		}
	}
	r := Roles{Dialect: chosen}
	isChosen := chosen == Terraform || chosen == OpenTofu
	if !isChosen && len(tofuFiles) > 0 {
		switch {
		case len(tofuFiles) == len(files):
			r.Dialect = OpenTofu
		case anyOverride:
			r.Undecided = slices.Min(tofuFiles)
		default:
			r.Doubtful = slices.Min(tofuFiles)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch n := files[name]; {
		case r.Dialect == Terraform && n.tofu:
			r.Unread = append(r.Unread, name)
		case r.Dialect == OpenTofu && n.isShadowed(entries):
			r.Unread = append(r.Unread, name)
		case r.Dialect != OpenTofu && n.tofu:
			// Either engine may be meant, so the file has no role and stays as on disk.
		case n.isOverride():
			r.Overrides = append(r.Overrides, name)
		default:
			r.Primaries = append(r.Primaries, name)
		}
	}
	return r
}

// isShadowed reports whether n is a .tf or .tf.json file whose .tofu counterpart is among the entries.
func (n fileName) isShadowed(entries map[string]fs.FileMode) bool {
	if n.tofu {
		return false
	}
	mode, ok := entries[n.tofuName()]
	return ok && !mode.IsDir()
}

// Home returns the name of the home file, which takes the overrides that no primary claims.
// The home is the last native primary, or else the last JSON primary, or else a new file.
// A new file's name ends in ".tf" in either dialect, since both engines and all scanners
// read such files.
func (r Roles) Home(entries map[string]fs.FileMode) (name string, isNew bool) {
	for _, syntax := range []source.Syntax{source.Native, source.JSON} {
		for _, name := range slices.Backward(r.Primaries) {
			if SyntaxOf(name) == syntax && entries[name].IsRegular() {
				return name, false
			}
		}
	}
	stem := "main"
	for i := 2; ; i++ {
		// OpenTofu would pass over main.tf even for a main.tofu that is a broken link.
		if _, taken := entries[stem+".tf"]; !taken && !slices.Contains(r.Primaries, stem+".tofu") {
			return stem + ".tf", true
		}
		stem = fmt.Sprintf("main_%d", i)
	}
}

// NativeName returns the name of a primary in the native view, where every primary's name
// ends in ".tf". For example, main.tf.json becomes main.tf.json.tf.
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
