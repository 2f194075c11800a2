package review

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
)

// A move is a moved block. Its addresses start at the module that has the block.
type move struct{ from, to address }

// movesIn returns the moved blocks among some blocks, without those that are malformed.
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

// apply returns where m takes an address that starts at m's module, or nil if m does not name it.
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
	// movesAt returns the moves in the module that some calls lead to in the work tree.
	movesAt func(calls address) []move
	// existed reports whether the base declares the last block of an address.
	existed func(address) bool
}

// follow returns the address that an object of the base has in the work tree. Where the moved blocks
// form a cycle or contradict each other, Terraform refuses them, and follow moves nothing.
func (m mover) follow(start address) address {
	const longest = 10_000 // moves. A move into a module that calls itself could go on for ever.
	seen := map[string]bool{}
	current := start
	for !seen[current.String()] && len(seen) < longest && len(current) < len(start)+100 {
		seen[current.String()] = true
		next, ok := m.next(current)
		if !ok {
			return start
		}
		if next == nil {
			return current
		}
		current = next
	}
	return start
}

// next returns the result of the move that names the most of an address, as Terraform makes that move
// first. It returns nil if no move names the address, and reports false if two such moves disagree.
func (m mover) next(a address) (result address, ok bool) {
	best := 0
	for depth := range a {
		calls := a[:depth]
		for _, mv := range m.movesAt(calls) {
			moved := mv.apply(a[depth:])
			if moved == nil || m.isBlocked(calls, mv) {
				continue
			}
			moved = slices.Concat(calls, moved)
			precision := 2 * (depth + len(mv.from))
			if mv.isOfOneInstance() {
				precision++
			}
			if precision >= best {
				ok = precision > best || ok && slices.Equal(moved, result)
				best = precision
				result = moved
			}
		}
	}
	return result, ok || result == nil
}

// isBlocked reports whether the base has another object where a move leads. Terraform then leaves that
// object in place, so it must not inherit the findings of the one that was to move.
func (m mover) isBlocked(calls address, mv move) bool {
	return !mv.isOfOneInstance() && m.existed(slices.Concat(calls, mv.to))
}
