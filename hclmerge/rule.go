package hclmerge

import (
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A rule says what an item of the language is, and what an override of it does.
// The zero rule is an argument that an override replaces.
type rule struct {
	// What it is.
	block  bool
	labels int
	single bool      // a block that may not repeat
	mode   expr.Mode // how its strings read in JSON
	check  check     // what the engine demands of its value, even if replaced

	// What is within it.
	items       rules
	others      *rule // for any other name; nil if those are the provider's
	byLabel     rules // takes the place of this rule, by first label
	transparent bool  // its items are those of the block around it
	container   bool  // each of its items is a target, and it is not

	// What it is matched by, beyond its name.
	group   string // another name that it shares
	keyed   bool   // its labels
	aliased bool   // its alias; and with none, it needs no base

	// What an override of it does.
	action         action
	ignoredIf      *condition
	refused        bool // an error, though the view keeps it
	required       bool // an error unless the base has it too
	implied        bool // every base has one, empty if not written
	erasedIfAbsent bool // an override block without it removes the base's

	// perFile reduces all that one override file has of it to what applies.
	perFile func(*merger, []*tree.Node) []*tree.Node
	// finish runs on a top-level block once all its overrides are in.
	finish steps
}

type (
	rules map[string]*rule
	steps []func(*merger, merged)
)

// An action is how an item of an override joins its base.
type action uint8

const (
	replace action = iota // it replaces all the items of its group
	merge                 // its items are applied within the base's block
	add                   // it stands beside the base's
)

// merged is a top-level block with all its overrides in.
type merged struct {
	base      *tree.Node
	overrides []*tree.Node
	scope     scope
}

// now returns the item of the language that a block has in the view, or nil.
func now(block *tree.Node, name string) *tree.Node {
	if nodes := block.Body.Group(meta(name)); len(nodes) > 0 {
		return nodes[len(nodes)-1]
	}
	return nil
}

// together reports whether two items were written in the same block.
func (b merged) together(x, y *tree.Node) bool {
	for _, block := range append([]*tree.Node{b.base}, b.overrides...) {
		if holds(block, x) && holds(block, y) {
			return true
		}
	}
	return false
}

func holds(block, n *tree.Node) bool {
	return block.File() == n.File() && block.Value.Start <= n.Value.Start && n.Value.End <= block.Value.End
}

// mayBeBare reports whether any rule reads the strings under a JSON key as
// expressions.
func mayBeBare(key string) bool { return bareNames[key] }

var bareNames = func() map[string]bool {
	names, seen := map[string]bool{"configuration_aliases": true}, map[*rule]bool{}
	var visit func(*rule)
	visit = func(r *rule) {
		seen[r] = true
		for name, item := range r.items {
			if item == nil {
				continue
			}
			if item.mode == expr.Bare || item.mode == expr.BareOrTemplate {
				names[name] = true
			}
			if !seen[item] {
				visit(item)
			}
		}
	}
	for _, r := range []*rule{terraformRules, openTofuRules, dynamic} {
		visit(r)
	}
	return names
}()
