package merge

import (
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// This file checks a merged resource, data source, provider or action.

// checkActionConfig reports what crashes Terraform, though its merge is plain.
func checkActionConfig(r *reader, b mergedBlock) {
	for _, override := range b.overrides {
		if !slices.ContainsFunc(r.items(override, b.scope), func(n *tree.Node) bool { return n.Name == "config" }) {
			r.diags.Add(diag.ActionWithoutConfig(override))
		}
	}
}

// checkSchema holds a merged block against its schema, if there is one.
func checkSchema(r *reader, b mergedBlock) {
	if b.scope.schema == nil {
		return
	}
	checkSchemaIn(r, b, b.base, b.scope)
	for _, escape := range b.base.Body.Group(escapeGroup) {
		checkSchemaIn(r, b, escape, b.scope.within(escape))
	}
}

func checkSchemaIn(r *reader, b mergedBlock, block *tree.Node, sc scope) {
	for _, n := range r.open(block, sc).Nodes() {
		rule, id := sc.rule.Classify(n)
		if rule != lang.ProviderItem {
			continue
		}
		switch item := sc.schemaOf(id); {
		case item.Kind == schema.Unknown:
			r.diags.Add(diag.NotInSchema(n, b.base))
		case item.Required && !b.base.InOverride() && !sc.rule.Aliased && !hasInOwnText(b.base, id):
			r.diags.Add(diag.IncompleteBase(n, b.base))
		}
	}
}

// hasInOwnText reports whether a base, or its "_" block, is written with an item.
func hasInOwnText(base *tree.Node, id tree.Group) bool {
	return slices.ContainsFunc(append(base.Body.Original(escapeGroup), base), func(block *tree.Node) bool {
		return block.Body != nil && len(block.Body.Original(id)) > 0
	})
}

// checkConnection warns where the engine would refuse the merged text, because
// it holds a connection against a destroy provisioner only within one block.
func checkConnection(r *reader, b mergedBlock) {
	connection := mergedItem(b.base, "connection")
	provisioners := b.base.Body.Group(tree.Meta("provisioner"))
	if connection == nil || len(provisioners) == 0 || !slices.ContainsFunc(r.items(connection, b.scope.within(connection)), refersBeyondSelf) {
		return
	}
	for _, p := range provisioners {
		onDestroy := slices.ContainsFunc(r.items(p, b.scope.within(p)), func(n *tree.Node) bool {
			return n.Name == "when" && n.Form == tree.Argument && lang.Keyword(n) == "destroy"
		})
		if onDestroy && !b.inOneBlock(p, connection) {
			r.diags.Add(diag.ConnectionOnDestroy(p, connection))
			return
		}
	}
}

func refersBeyondSelf(n *tree.Node) bool {
	if n.Form != tree.Argument {
		return false
	}
	e := lang.Expression(n)
	if e == nil {
		return false
	}
	for _, reference := range e.Variables() {
		if !slices.Contains([]string{"self", "count", "each", "path", "terraform", "tofu"}, reference.RootName()) {
			return true
		}
	}
	return false
}
