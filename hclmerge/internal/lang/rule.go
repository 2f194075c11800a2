// Package lang describes the Terraform language as data: what each item is, and what an
// override of the item does. The table is in table.go, and packages reader and merge apply it.
package lang

import (
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A Rule says what an item of the language is, and what an override of it does.
// The zero rule is an argument that an override replaces.
type Rule struct {
	// These fields say what the item is.

	Block  bool      // the item is a block, and not an argument
	Labels int       // how many labels the block has
	Single bool      // the block may not repeat
	Mode   expr.Mode // how the engine reads the argument's strings in JSON
	// NativeComputes is set if the argument takes any expression in native syntax, but
	// only a literal in JSON.
	NativeComputes bool
	// Check is what the engine demands of the argument's value, even of a value that an
	// override replaces.
	Check Check

	// These fields say what is within a block.

	Items  Rules // the rules for the names that the language defines
	Others *Rule // the rule for any other name; nil if a provider defines the other names
	// ByLabel has rules that take the place of this rule within the block, by the block's
	// first label. For example, only backend "remote" has a workspaces block.
	ByLabel Rules
	// Transparent is set if the block's items count as items of the block around it, as in
	// a "_" block or the content of a dynamic block.
	Transparent bool
	// Container is set if each item of the block is a target, and the block itself is not,
	// as for locals.
	Container bool

	// These fields say how an override is matched with its base, beyond the item's name.

	Group   string // the name of another item that this item replaces, as cloud replaces backend
	Keyed   bool   // a nested block is matched by its labels too
	Aliased bool   // a block is matched by its alias too, and needs no base if it has no alias

	// These fields say what an override of the item does.

	Action         Action
	IgnoredIf      *Condition // when the engine ignores the override; nil if it never does
	Refused        bool       // an override is an error, though the view keeps its text
	Required       bool       // an override is an error unless the base has the item too
	Implied        bool       // every base has this block, which is empty if it is not written
	ErasedIfAbsent bool       // an override block that lacks the item removes the base's item
	PerFile        PerFile
	Finish         []Step // the steps to take once all the overrides of a top-level block are in
}

// Rules are the rules of a block's items, by name. A nil rule is the same as no entry.
type Rules map[string]*Rule

// An Action is how an item of an override joins its base.
type Action uint8

// The actions.
const (
	Replace Action = iota // the item replaces all the base's items of its group
	Merge                 // the block's items are applied, one by one, within the base's block
	Add                   // the item is added, and the base's items stay
)

// PerFile is what becomes of several items of one group in one override file.
// The engines gather the terraform blocks of a file before they merge the file.
type PerFile uint8

// The values of PerFile.
const (
	InTurn          PerFile = iota // each item applies by itself
	JoinConstraints                // the items are joined into one version constraint
	OneStore                       // state_store beats cloud, which beats backend, and two of a kind are refused
	OnlyOne                        // a second item is refused
)

// A Step is work on a top-level block that spans several of its items, and so
// waits until all its overrides are in.
type Step uint8

// The steps.
const (
	KeepOneRepetition Step = iota // keep only one of count, for_each and enabled
	CheckSchema                   // report names that the provider lacks, and required names that the base lacks
	CheckConnection               // check the connection against a provisioner that runs on destroy
	CheckActionConfig             // check that every override of an action has a config block
	ConvertDefault                // convert a variable's default to each of its types in turn
	CheckConst                    // check a variable's const against sensitive and ephemeral
	CheckVersion                  // report a module's version beside a source that is in no registry
)

// Escape is the name of the block in which a provider's item may have a name that the
// language reserves, such as count.
const Escape = "_"

// Of returns the rule whose items are the top-level blocks of a dialect.
func Of(d modfile.Dialect) *Rule {
	if d == modfile.OpenTofu {
		return openTofuRules
	}
	return terraformRules
}

// Classify returns the rule and the group of n, which is an item of a block whose rule is r.
// A row of r.Items applies only if n has the row's form. For example, "count {}" is a
// provider's block, and not the language's count argument.
func (r *Rule) Classify(n *tree.Node) (*Rule, tree.Group) {
	if item := r.Items[n.Name]; item != nil && item.allowsForm(n.Form) {
		switch {
		case item.Keyed:
			return item, tree.Meta(n.Key())
		case item.Group != "":
			return item, tree.Meta(item.Group)
		}
		return item, tree.Meta(n.Name)
	}
	switch {
	case r.Others != nil:
		return r.Others, tree.Group{Name: n.Name}
	case n.Name == "dynamic" && n.Form == tree.Property:
		return Dynamic, tree.Group{Name: n.Name}
	case IsDynamic(n):
		return Dynamic, tree.Group{Name: n.Labels[0]}
	}
	return ProviderItem, tree.Group{Name: n.Name}
}

// allowsForm reports whether an item of the given form can follow r. A JSON property can be
// either an argument or a block.
func (r *Rule) allowsForm(form tree.Form) bool {
	isBlock := form == tree.Block
	return form == tree.Property || r.Block == isBlock
}

// IsDynamic reports whether n is a dynamic block.
func IsDynamic(n *tree.Node) bool {
	return n.Name == "dynamic" && n.Form == tree.Block && len(n.Labels) == 1
}

// MayBeBare reports whether any rule reads the strings under a JSON key as
// expressions.
func MayBeBare(key string) bool { return bareNames[key] }

var bareNames = findBareNames()

// findBareNames returns the name of every row, in either dialect, whose JSON strings may be
// bare expressions. It adds configuration_aliases, which is within a value and has no row.
func findBareNames() map[string]bool {
	names := map[string]bool{"configuration_aliases": true}
	seen := map[*Rule]bool{}
	var visit func(*Rule)
	visit = func(r *Rule) {
		seen[r] = true
		for name, item := range r.Items {
			if item == nil {
				continue
			}
			if item.Mode == expr.Bare || item.Mode == expr.BareOrTemplate {
				names[name] = true
			}
			if !seen[item] {
				visit(item)
			}
		}
	}
	for _, r := range []*Rule{terraformRules, openTofuRules, Dynamic} {
		visit(r)
	}
	return names
}
