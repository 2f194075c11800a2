package review

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// A module that calls a function such as file() could read any file, since paths are not evaluated. There is one
// exception: a path that is written with an extension such as ".sh" is assumed not to name a configuration file.
// Without the exception, every change would affect every module that has a template.

// fileKinds says which kinds of file a change touches.
type fileKinds struct{ configuration, other bool }

func (r *reviewer) changedFileKinds() (kinds fileKinds) {
	for _, f := range r.change.Files {
		if hclmerge.IsConfig(filepath.Base(f.Path)) {
			kinds.configuration = true
		} else {
			kinds.other = true
		}
	}
	return kinds
}

// areReadBy reports whether the module in a directory could read a file of these kinds.
func (kinds fileKinds) areReadBy(s *side, dir string) bool {
	if kinds == (fileKinds{}) {
		return false
	}
	m := s.module(dir)
	isReader := !m.isWhole
	visit := func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && readsFiles(call.Name) {
			isReader = isReader || kinds.other || mayReadConfiguration(call)
		}
		return nil
	}
	for _, b := range m.blocks {
		if isReader {
			break
		}
		body := b.Parse()
		if body == nil {
			return true // A block that we cannot parse may hold anything.
		}
		_ = hclsyntax.VisitAll(body, visit) // visit returns no diagnostics.
	}
	return isReader
}

// readsFiles reports whether a function can read files, as file, fileset, filesha256 and templatefile do.
// templatestring counts too, because its template may call any of those functions.
func readsFiles(function string) bool {
	function = strings.TrimPrefix(function, "core::")
	return strings.HasPrefix(function, "file") || function == "templatefile" || function == "templatestring"
}

// mayReadConfiguration reports whether the path in a call may be that of a configuration file.
func mayReadConfiguration(call *hclsyntax.FunctionCallExpr) bool {
	if len(call.Args) == 0 || strings.HasSuffix(call.Name, "fileset") {
		return true
	}
	template, ok := call.Args[0].(*hclsyntax.TemplateExpr)
	if !ok || len(template.Parts) == 0 {
		return true
	}
	last, ok := template.Parts[len(template.Parts)-1].(*hclsyntax.LiteralValueExpr)
	if !ok || last.Val.Type() != cty.String {
		return true
	}
	ending := last.Val.AsString()
	if len(template.Parts) == 1 || strings.Contains(ending, "/") {
		return hclmerge.IsConfig(path.Base(ending))
	}
	// Only the end of the name is known, as in "${var.name}.json".
	return slices.ContainsFunc([]string{".tf", ".tofu", ".tf.json", ".tofu.json"}, func(extension string) bool {
		return strings.HasSuffix(extension, ending) || strings.HasSuffix(ending, extension)
	})
}
