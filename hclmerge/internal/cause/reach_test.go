package cause

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// The rules are tested through the view, by the cases in overlayfs/testdata/causes.

// A node is a vertex that counts how often it is followed.
type node struct {
	own      []int
	next     []*node
	followed int
}

func (n *node) follow() (_ set, next []vertex) {
	n.followed++
	var sets []set
	for _, number := range n.own {
		sets = append(sets, setOf(number))
	}
	for _, other := range n.next {
		next = append(next, other)
	}
	return union(sets), next
}

func (n *node) search(seen map[*node]bool, found map[int]bool) {
	if seen[n] {
		return
	}
	seen[n] = true
	for _, number := range n.own {
		found[number] = true
	}
	for _, other := range n.next {
		other.search(seen, found)
	}
}

func TestReachAgreesWithAPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		nodes := make([]*node, 1+random.IntN(30))
		for i := range nodes {
			nodes[i] = &node{own: random.Perm(4 * wordSize)[:random.IntN(3)]}
		}
		for range random.IntN(2 * len(nodes)) {
			from := nodes[random.IntN(len(nodes))]
			from.next = append(from.next, nodes[random.IntN(len(nodes))])
		}
		var r reach
		for i, n := range nodes {
			found := map[int]bool{}
			n.search(map[*node]bool{}, found)
			if got, want := slices.Collect(r.from(n).all()), slices.Sorted(maps.Keys(found)); !slices.Equal(got, want) {
				t.Fatalf("node %d: got %v, want %v", i, got, want)
			}
		}
		if i := slices.IndexFunc(nodes, func(n *node) bool { return n.followed != 1 }); i >= 0 {
			t.Fatalf("node %d was followed %d times", i, nodes[i].followed)
		}
	}
}

func TestAUnionThatAddsNothingIsShared(t *testing.T) {
	both := union([]set{setOf(1), setOf(wordSize)})
	if again := union([]set{setOf(1), nil, both, both}); &again[0] != &both[0] {
		t.Error("the set was copied")
	}
}
