package merge

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// reducePerFile is given every occurrence of a terraform setting in one override file,
// and returns the occurrences that apply.
func reducePerFile(r *reader.Reader, way lang.PerFile, nodes []*tree.Node) []*tree.Node {
	switch way {
	case lang.JoinConstraints:
		return joinConstraints(r, nodes)
	case lang.OneStore:
		return chooseBackend(r, nodes)
	case lang.OnlyOne:
		r.ReportRepeats(nodes)
	case lang.InTurn:
	}
	return nodes
}

// joinConstraints joins several required_version arguments into one, since they all apply.
// For example, ">= 1.5" and "< 2" become ">= 1.5, < 2".
func joinConstraints(r *reader.Reader, nodes []*tree.Node) []*tree.Node {
	if len(nodes) == 1 {
		return nodes
	}
	var constraints []string
	for _, n := range nodes {
		if lang.IsNull(n) {
			continue
		}
		value, err := lang.Constant(&r.Eval, n, cty.String)
		if err != nil {
			r.Diags.Add(err.Diagnostic())
			return []*tree.Node{n}
		}
		constraints = append(constraints, value.AsString())
	}
	if len(constraints) > 0 {
		joined := expr.Quote(strings.Join(constraints, ", "))
		nodes[0].Computed = source.Computed(joined, nodes[0].Value)
	}
	nodes[0].Joined = nodes[1:]
	return nodes[:1]
}

// chooseBackend returns the blocks that decide where the state is stored, if one file has
// several kinds: state_store wins over cloud, and cloud wins over backend. It reports the
// blocks that lose, and any kind that is repeated.
func chooseBackend(r *reader.Reader, nodes []*tree.Node) (winners []*tree.Node) {
	for _, kind := range []string{"state_store", "cloud", "backend"} {
		ofKind := tree.Filter(nodes, func(n *tree.Node) bool { return n.Name == kind })
		r.ReportRepeats(ofKind)
		if len(winners) == 0 {
			winners = ofKind
			continue
		}
		for _, n := range ofKind {
			r.Diags.Add(diag.Outranked(n, winners[0]))
		}
	}
	return winners
}
