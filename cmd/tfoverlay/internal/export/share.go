package export

import (
	"io/fs"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// A share is how much of a directory is written.
type share int

const (
	everything share = iota
	modulesAndVariables
	onlyVariables
	nothing
)

// shareOf returns the share of an entry, given that of its directory and whether
// all the files there are written.
func (j *Job) shareOf(name string, e fs.DirEntry, outer share, files bool) share {
	switch base := e.Name(); {
	case omitted(name):
		return nothing
	case !e.IsDir() && (files || strings.HasSuffix(strings.TrimSuffix(base, ".json"), ".tfvars")):
		return everything
	case !e.IsDir():
		return nothing
	case files && (base == ".terraform" || base == ".tflint.d"): // Installed modules and plugins.
		return everything
	case outer == everything && !j.Ignored[name]:
		return everything
	case base == "node_modules":
		return nothing
	case outer == onlyVariables || strings.HasPrefix(base, "."): // Caches hold stale copies of modules.
		return onlyVariables
	}
	return modulesAndVariables
}

func isConfig(e fs.DirEntry) bool { return hclmerge.IsConfig(e.Name()) }
