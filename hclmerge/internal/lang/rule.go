// Package lang describes the language: what each item is, and what an override
// of it does. It is data. The table is in table.go, and packages reader and merge apply it.
package lang

import (
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A Rule says what an item of the language is, and what an override of it does.
// The zero rule is an argument that an override replaces.
type Rule struct {
	// What it is.
	Block  bool
	Labels int
	Single bool      // a block that may not repeat
	Mode   expr.Mode // how its strings read in JSON
	// NativeComputes is set if it takes any expression in native syntax, though only
	// a literal in JSON.
	NativeComputes bool
	Check          Check // what the engine demands of its value, even if replaced

	// What is within it.
	Items       Rules
	Others      *Rule // for any other name; nil if those are the provider's
	ByLabel     Rules // takes the place of this rule, by first label
	Transparent bool  // its items are those of the block around it
	Container   bool  // each of its items is a target, and it is not

	// What it is matched by, beyond its name.
	Group   string // another name that it shares
	Keyed   bool   // its labels
	Aliased bool   // its alias; and with none, it needs no base

	// What an override of it does.
	Action         Action
	IgnoredIf      *Condition
	Refused        bool // an error, though the view keeps it
	Required       bool // an error unless the base has it too
	Implied        bool // every base has one, empty if not written
	ErasedIfAbsent bool // an override block without it removes the base's
	PerFile        PerFile
	Finish         []Step
}

// Rules are the rules of a block's items, by name. A nil rule is no row.
type Rules map[string]*Rule

// An Action is how an item of an override joins its base.
type Action uint8

// The actions.
const (
	Replace Action = iota // it replaces all the items of its group
	Merge                 // its items are applied within the base's block
	Add                   // it stands beside the base's
)

// PerFile is what becomes of several items of one group in one override file.
// The engines gather the terraform blocks of a file before they merge it.
type PerFile uint8

// The ways.
const (
	InTurn          PerFile = iota // each applies by itself
	JoinConstraints                // they become one constraint
	OneStore                       // state_store beats cloud, which beats backend, and two of a kind are refused
	OnlyOne                        // a second is refused
)

// A Step is work on a top-level block that spans several of its items, and so
// waits until all its overrides are in.
type Step uint8

// The steps.
const (
	KeepOneRepetition Step = iota // of count, for_each and enabled
	CheckSchema                   // names that the provider lacks or requires
	CheckConnection               // against a provisioner that runs on destroy
	CheckActionConfig             // every override must have a config block
	ConvertDefault                // by each type in turn
	CheckConst                    // against sensitive and ephemeral
	CheckVersion                  // against a source that is in no registry
)

// Escape is the block that lets a provider's item have the name of one of the
// language's own, such as count.
const Escape = "_"

// Of returns the rule whose items are the top-level blocks of a dialect.
func Of(d modfile.Dialect) *Rule {
	if d == modfile.OpenTofu {
		return openTofuRules
	}
	return terraformRules
}

// Classify returns the rule for n, which is an item of a block of r, and its
// group.
func (r *Rule) Classify(n *tree.Node) (*Rule, tree.Group) {
	if item := r.Items[n.Name]; item != nil && (n.Form == tree.Property || item.Block == (n.Form == tree.Block)) {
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

// IsDynamic reports whether n is a dynamic block.
func IsDynamic(n *tree.Node) bool {
	return n.Name == "dynamic" && n.Form == tree.Block && len(n.Labels) == 1
}

// MayBeBare reports whether any rule reads the strings under a JSON key as
// expressions.
func MayBeBare(key string) bool { return bareNames[key] }

var bareNames = func() map[string]bool {
	names, seen := map[string]bool{"configuration_aliases": true}, map[*Rule]bool{}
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
}()
