package review

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
)

// A move is a moved block. Its addresses start at the module that has the block.
type move struct{ from, to address }

// movesIn returns the well-formed moved blocks among some blocks. A move between a module call and a resource is
// malformed.
func movesIn(blocks []outline.Block) (moves []move) {
	for _, b := range blocks {
		if b.Type != "moved" {
			continue
		}
		body := b.Parse()
		if body == nil {
			continue
		}
		from := endpoint(body.Attributes["from"])
		to := endpoint(body.Attributes["to"])
		if from != nil && to != nil && from[len(from)-1].isCall() == to[len(to)-1].isCall() {
			moves = append(moves, move{from, to})
		}
	}
	return moves
}

// endpoint returns the address in an argument of a moved block, or nil.
func endpoint(argument *hclsyntax.Attribute) address {
	if argument == nil {
		return nil
	}
	traversal, diags := hcl.AbsTraversalForExpr(argument.Expr)
	a, ok := addressOf(traversal)
	if !ok || diags.HasErrors() {
		return nil
	}
	return a
}

// isOfOneInstance reports whether m moves a single instance. Otherwise it moves all the instances of a
// block, and each keeps its key.
func (m move) isOfOneInstance() bool { return m.from.lastKey() != "" || m.to.lastKey() != "" }

// isMorePreciseThan reports whether m names more of an address than another move from the same module.
func (m move) isMorePreciseThan(other move) bool {
	if len(m.from) != len(other.from) {
		return len(m.from) > len(other.from)
	}
	return m.isOfOneInstance() && !other.isOfOneInstance()
}

// apply returns the new address that m gives to a, or nil if m does not apply to a. The address a must start at
// the same module as m's addresses.
func (m move) apply(a address) address {
	if len(a) < len(m.from) {
		return nil
	}
	named, within := a[:len(m.from)], a[len(m.from):]
	to := m.to
	if !m.isOfOneInstance() {
		to = to.withLastKey(named.lastKey())
		named = named.withLastKey("")
	}
	if !slices.Equal(named, m.from) {
		return nil
	}
	return slices.Concat(to, within)
}

// A mover follows the moved blocks of one root module, and of the modules that it calls.
type mover struct {
	// before and now return the module that some calls lead to, in the base and in the work tree.
	before, now func(calls address) *module
}

// follow returns the address that an object of the base has in the work tree. Terraform refuses moved
// blocks that form a cycle, contradict each other, or have a source that is still declared. For those,
// follow moves nothing.
func (m mover) follow(start address) address {
	const deepest = 100 // A move into a module that calls itself could go on for ever.
	seen := map[string]bool{}
	for current := start; !seen[current.String()] && len(current) < deepest; {
		seen[current.String()] = true
		moves := m.movesOf(current)
		if len(moves) == 0 {
			return current
		}
		next := moves[0].apply(current)
		isRefused := func(mv move) bool {
			return !slices.Equal(mv.apply(current), next) || declares(m.now, mv.from, mv.isOfOneInstance())
		}
		if slices.ContainsFunc(moves, isRefused) {
			break
		}
		current = next
	}
	return start
}

// movesOf returns the most precise of the moves that apply to an address, since Terraform makes those moves first.
// The addresses in the result start at the root module.
func (m mover) movesOf(a address) (precise []move) {
	var all []move
	for depth := range a {
		calls := a[:depth]
		for _, inner := range m.now(calls).moves {
			mv := move{slices.Concat(calls, inner.from), slices.Concat(calls, inner.to)}
			// If the base already has an object at the destination, Terraform moves nothing. That object must not
			// inherit the findings of the source.
			if mv.apply(a) != nil && !declares(m.before, mv.to, mv.isOfOneInstance()) {
				all = append(all, mv)
			}
		}
	}
	for _, mv := range all {
		if !slices.ContainsFunc(all, func(other move) bool { return other.isMorePreciseThan(mv) }) {
			precise = append(precise, mv)
		}
	}
	return precise
}

// declares reports whether a side certainly has the object at an address. If isOfOneInstance is false, the last
// block only has to be declared, whatever instances it has.
func declares(moduleAt func(calls address) *module, a address, isOfOneInstance bool) bool {
	for i, s := range a {
		block, isDeclared := moduleAt(a[:i]).byAddress[s.block]
		if !isDeclared {
			return false
		}
		needsKey := isOfOneInstance || i < len(a)-1
		if needsKey && !hasInstance(block, s.key) {
			return false
		}
	}
	return true
}
