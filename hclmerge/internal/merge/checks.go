package merge

import (
	"regexp"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// This file checks a merged resource, data source, provider, action or module call.

// checkActionConfig reports each override of an action that has no config block.
// Terraform crashes on such an override.
func checkActionConfig(r *reader.Reader, b mergedBlock) {
	isConfig := func(n *tree.Node) bool { return n.Name == "config" }
	for _, override := range b.overrides {
		items := r.Items(override, b.scope)
		if !slices.ContainsFunc(items, isConfig) {
			r.Diags.Add(diag.ActionWithoutConfig(override))
		}
	}
}

// checkSchema compares a merged block with its schema, if the caller has given a schema for it.
func checkSchema(r *reader.Reader, b mergedBlock) {
	if b.scope.Schema == nil {
		return
	}
	checkSchemaIn(r, b, b.base, b.scope)
	for _, escape := range b.base.Body.Group(reader.EscapeGroup) {
		checkSchemaIn(r, b, escape, b.scope.Within(escape))
	}
}

// checkSchemaIn checks the provider's items in block, which is b.base or a "_" block within it.
func checkSchemaIn(r *reader.Reader, b mergedBlock, block *tree.Node, sc reader.Scope) {
	// A base must have the required items itself. That does not hold for a provider
	// block, or for an override that stands in for a missing base.
	mustBeComplete := !b.base.InOverride() && !sc.Rule.Aliased
	for _, n := range r.Open(block, sc).Nodes() {
		rule, id := sc.Rule.Classify(n)
		if rule != lang.ProviderItem {
			continue
		}
		switch item := sc.SchemaOf(id); {
		case item.Kind == schema.Unknown:
			r.Diags.Add(diag.NotInSchema(n, b.base))
		case item.Required && mustBeComplete && !hasInOwnText(b.base, id):
			r.Diags.Add(diag.IncompleteBase(n, b.base))
		}
	}
}

// hasInOwnText reports whether a base, or its "_" block, had an item of the group id
// before any override was applied.
func hasInOwnText(base *tree.Node, id tree.Group) bool {
	blocks := append(base.Body.Original(reader.EscapeGroup), base)
	return slices.ContainsFunc(blocks, func(block *tree.Node) bool {
		return block.Body != nil && len(block.Body.Original(id)) > 0
	})
}

// checkConnection warns if the merge brings together a destroy provisioner and a connection
// that refers beyond self. The engine refuses that pair only if both are in one block. So
// the engine accepts the pair from a base and an override, but would refuse the merged text.
func checkConnection(r *reader.Reader, b mergedBlock) {
	connection := mergedItem(b.base, "connection")
	provisioners := b.base.Body.Group(tree.Meta("provisioner"))
	if connection == nil || len(provisioners) == 0 {
		return
	}
	settings := r.Items(connection, b.scope.Within(connection))
	if !slices.ContainsFunc(settings, refersBeyondSelf) {
		return
	}
	for _, p := range provisioners {
		items := r.Items(p, b.scope.Within(p))
		if slices.ContainsFunc(items, isWhenDestroy) && !b.inOneBlock(p, connection) {
			r.Diags.Add(diag.ConnectionOnDestroy(p, connection))
			return
		}
	}
}

// isWhenDestroy reports whether n is the argument "when = destroy".
func isWhenDestroy(n *tree.Node) bool {
	return n.Name == "when" && n.Form == tree.Argument && lang.Keyword(n) == "destroy"
}

// refersBeyondSelf reports whether n is an argument with a reference that a destroy
// provisioner may not use, such as var.host.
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

var (
	// registryForm matches [host/]namespace/name/provider[//directory].
	registryForm = regexp.MustCompile(`^([^/@.][^/@]*\.[^/@]+/)?[\w-]+/[\w-]+/[0-9a-z]+(//[^?]*)?$`)
	gitHost      = regexp.MustCompile(`(?i)^(github\.com|bitbucket\.org)/`)
)

func isInRegistry(source string) bool {
	return registryForm.MatchString(source) && !gitHost.MatchString(source)
}

// checkVersion reports a module call that is left with a version and with a source that is
// in no registry. This is the usual mistake when an override points to a local copy.
func checkVersion(r *reader.Reader, b mergedBlock) {
	source, version := mergedItem(b.base, "source"), mergedItem(b.base, "version")
	if source == nil || version == nil {
		return
	}
	if !source.InOverride() && !version.InOverride() {
		return
	}
	// A computed source may be in a registry, and a computed version may be null.
	address := lang.Text(lang.Expression(source))
	constraint := lang.Text(lang.Expression(version))
	if address != "" && constraint != "" && !isInRegistry(address) {
		r.Diags.Add(diag.VersionWithoutRegistry(source, version))
	}
}
