package trivy

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
)

// A value is fixed if it follows from the configuration and its variables alone. Trivy evaluates a fixed
// value as Terraform does. For any other value it may guess: try(data.a.b.names, []) is an empty list to
// Trivy, whatever the data source holds.

// A fixedValues tells which expressions of a plan are fixed.
type fixedValues struct {
	plan    *plan.Plan
	callers plan.Graph
	// answers caches whether each local value and variable is fixed.
	answers map[namedValue]bool
}

// A namedValue is a local value or a variable of the module in one directory.
type namedValue struct{ dir, kind, name string }

// isFixed reports whether an expression in the module of a directory is fixed.
func (f *fixedValues) isFixed(dir string, expr hcl.Expression) bool {
	for _, reference := range expr.Variables() {
		switch kind := reference.RootName(); kind {
		case "path", "each", "count":
			// These references count as fixed.
		case "local", "var":
			if !f.isNamedValueFixed(namedValue{dir, kind, secondStep(reference)}) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// secondStep returns the b of a.b.c, or "" if a reference does not start that way.
func secondStep(reference hcl.Traversal) string {
	if len(reference) < 2 {
		return ""
	}
	step, _ := reference[1].(hcl.TraverseAttr)
	return step.Name
}

func (f *fixedValues) isNamedValueFixed(v namedValue) bool {
	if answer, ok := f.answers[v]; ok {
		return answer
	}
	f.answers[v] = false // A value that refers to itself is not fixed.
	if v.kind == "local" {
		f.answers[v] = f.areArgumentsFixed(v.dir, "locals", v.name)
		return f.answers[v]
	}
	// A variable is fixed if every caller passes a fixed value. This looks at all the module blocks of a caller,
	// even those for other modules, which can only cause a needless probe.
	passesUnfixed := func(caller string) bool { return !f.areArgumentsFixed(caller, "module", v.name) }
	f.answers[v] = !slices.ContainsFunc(f.callers[v.dir], passesUnfixed)
	return f.answers[v]
}

// areArgumentsFixed reports whether an argument is fixed in every block of one type in a module.
func (f *fixedValues) areArgumentsFixed(dir, blockType, name string) bool {
	for _, file := range f.plan.Primaries(dir) {
		blocks, _ := outline.Read(file, f.plan.File(file).Text) // Trivy drops a file with a syntax error.
		for _, b := range blocks {
			if b.Type != blockType {
				continue
			}
			argument := argumentOf(b.Parse(), name)
			if argument != nil && !f.isFixed(dir, argument.Expr) {
				return false
			}
		}
	}
	return true
}

// argumentOf returns an argument of a body, or nil. The body may be nil.
func argumentOf(body *hclsyntax.Body, name string) *hclsyntax.Attribute {
	if body == nil {
		return nil
	}
	return body.Attributes[name]
}
