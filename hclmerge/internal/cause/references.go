package cause

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
)

// A reference is the steps of an expression such as aws_instance.web[0].id.
type reference []step

// A step is one part of a reference. It has a name if it is the root, an attribute, or an
// index that is a plain string.
type step struct {
	name    string
	isSplat bool
}

// name returns the name of step i, or "" if that step has no name or does not exist.
func (r reference) name(i int) string {
	if i >= len(r) {
		return ""
	}
	return r[i].name
}

// resource reads r as a reference to a resource, data, ephemeral or action block. It
// returns the block's address, and the steps after the address. If r is too short
// for that, the address has only a kind.
func (r reference) resource() (address, reference) {
	kind := "resource"
	if root := r.name(0); isResourceKind(root) {
		kind, r = root, r[1:]
	}
	if len(r) < 2 {
		return address{kind: kind}, nil
	}
	return address{kind: kind, typ: r[0].name, name: r[1].name}, r[2:]
}

func isResourceKind(word string) bool {
	return word == "resource" || word == "data" || word == "ephemeral" || word == "action"
}

// attributeIn returns the attribute that a reference takes from a resource or a module
// block, or "" if the attribute could be any. The receiver holds only the steps after
// the block's address: [0].id for aws_instance.web[0].id.
func (r reference) attributeIn(block *item) string {
	isSplat := len(r) > 0 && r[0].isSplat
	switch {
	case isSplat && block.has("for_each"):
		return "" // The splat wraps the map of instances, and does not go through it.
	case isSplat || block.has("count") || block.has("for_each"):
		return r.name(1) // The first step chooses the instances.
	}
	return r.name(0)
}

// references returns the references in the value of an argument. It leaves out
// references to the iterators of the dynamic blocks around the argument.
func (it *item) references() []reference {
	// Skip the parse if the text cannot hold a reference. Every reference but a bare
	// self has a dot or a bracket, and in JSON a backslash escape may hide either.
	text := it.Value.Bytes()
	if !bytes.ContainsAny(text, `.\[`) && !bytes.Contains(text, []byte("self")) {
		return nil
	}
	var refs []reference
	if parsed, err := expr.Parse(it.Value, it.Mode); err == nil {
		refs = referencesIn(parsed.Expression)
	} else {
		eachDottedName(it.Value, func(names [][]byte, _ bool) { refs = append(refs, roughReference(names)) })
	}
	iterators := it.iterators()
	return slices.DeleteFunc(refs, func(r reference) bool { return slices.Contains(iterators, r.name(0)) })
}

// roughReference makes a reference from dotted names that were found without parsing,
// as in text that hcl cannot parse. It keeps only the address, so the result refers to
// a whole resource: aws_vpc.main.id gives aws_vpc.main.
func roughReference(names [][]byte) (ref reference) {
	length := 2
	if isResourceKind(string(names[0])) {
		length = 3
	}
	for _, name := range names[:min(length, len(names))] {
		ref = append(ref, step{name: string(name)})
	}
	return ref
}

// iterators returns the names that the dynamic blocks around an argument define.
func (it *item) iterators() (names []string) {
	for inner := it; inner.parent != nil; inner = inner.parent {
		dynamic := inner.parent
		if dynamic.rule != lang.Dynamic || len(dynamic.Labels) != 1 || inner.Name == "for_each" {
			continue
		}
		name := dynamic.Labels[0]
		for _, iterator := range dynamic.settings("iterator") {
			name = string(bytes.Trim(iterator.Value.Bytes(), `"`))
		}
		names = append(names, name)
	}
	return names
}

// referencesIn returns the references in an expression. It leaves out references to the
// names that a for expression within it defines.
func referencesIn(e hclsyntax.Expression) (refs []reference) {
	// hcl ends a traversal at a splat or a computed index: the traversal in a.b[i].c
	// is only a.b. The later steps are in the nodes around the traversal. Those nodes
	// all start at the same byte, and the outermost is visited first.
	longest := map[int]reference{}                                     // by start offset
	_ = hclsyntax.VisitAll(e, func(n hclsyntax.Node) hcl.Diagnostics { // The visitor has no errors.
		switch n.(type) {
		case *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr, *hclsyntax.SplatExpr:
			start := n.Range().Start.Byte
			if _, isInner := longest[start]; !isInner {
				longest[start] = stepsOf(n)
			}
		}
		return nil
	})
	for _, traversal := range e.Variables() {
		ref := longest[traversal.SourceRange().Start.Byte]
		if ref.name(0) != traversal.RootName() {
			ref = appendSteps(nil, traversal)
		}
		refs = append(refs, ref)
	}
	return refs
}

// stepsOf returns the steps of an expression such as a.b[i].c. If the expression starts
// with anything but a name, such as a function call, the first step has no name.
func stepsOf(n hclsyntax.Node) reference {
	switch n := n.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return appendSteps(nil, n.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return appendSteps(stepsOf(n.Source), n.Traversal)
	case *hclsyntax.IndexExpr:
		return append(stepsOf(n.Collection), step{})
	case *hclsyntax.SplatExpr:
		// Only the first step within a splat can name an attribute of a resource.
		attribute := step{name: stepsOf(n.Each).name(1)}
		return append(stepsOf(n.Source), step{isSplat: true}, attribute)
	}
	return reference{{}}
}

func appendSteps(ref reference, traversal hcl.Traversal) reference {
	for _, t := range traversal {
		var s step
		switch t := t.(type) {
		case hcl.TraverseRoot:
			s.name = t.Name
		case hcl.TraverseAttr:
			s.name = t.Name
		case hcl.TraverseIndex:
			if t.Key.Type() == cty.String && t.Key.IsKnown() && !t.Key.IsNull() {
				s.name = t.Key.AsString()
			}
		}
		ref = append(ref, s)
	}
	return ref
}
