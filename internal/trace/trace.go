// Package trace lets package overlayfs follow references through the modules of package hclmerge.
// That takes the inside of a module, which no user of either package needs to see.
package trace

import "github.com/hashicorp/hcl/v2"

// A Link says that the module block Name, in the directory From, calls the one in To.
type Link struct{ From, Name, To string }

// A Cause is one of the changes that the module of a directory explains.
type Cause struct {
	Dir   string
	Index int
}

// A Graph is the modules that some links join. It keeps what it has read and followed, and is not
// safe for concurrent use. Its ranges are on disk.
type Graph interface {
	// Causes returns the changes that can affect a range, in order of directory and index.
	Causes(at hcl.Range) []Cause
	// Constant returns the value of the argument at a range, if that is text made only of local
	// values and of the defaults of a root module.
	Constant(at hcl.Range) (text string, ok bool)
	// Variables returns the names that a module declares, if all of its files can be read.
	Variables(dir string) (names []string, ok bool)
	// IsSensitive reports whether any file of a module marks a variable as sensitive or ephemeral.
	IsSensitive(dir, variable string) bool
}

// A Module is an *hclmerge.Module, which this package cannot name without an import cycle.
type Module interface{ Diagnostics() hcl.Diagnostics }

// NewGraph is set by package hclmerge. The module in root may be deployed by itself, even if
// another calls it. Module is called when a directory is first needed.
var NewGraph func(root string, links []Link, module func(dir string) Module) Graph
