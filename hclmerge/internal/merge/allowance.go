package merge

import (
	"sync"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
)

// An allowance keeps the view of one directory from growing far larger than its files.
// That can happen in two ways, and each has a limit that all the primaries share. A base
// that is declared many times gets a copy of its overrides each time. And deep
// indentation is repeated on every line that the merge writes. Only a module that the
// engines refuse, or a contrived one, comes near either limit.
//
// It is safe for concurrent use. Merging a primary a second time uses up no more of it.
type allowance struct {
	mu      sync.Mutex
	first   map[*target]place // the base that each target was first folded into
	charged map[charge]bool   // for each later copy of a base: whether it fitted in the limit
	repeats int               // bytes of overrides that those later copies have taken
	growth  map[string]int    // for each primary: by how many bytes its view exceeds its own limit
	grown   int               // the sum of growth
}

// A place tells one copy of a base from another.
type place struct {
	file   string
	offset int
}

// A charge is the folding of a target into the base at one place.
type charge struct {
	*target
	place
}

// take reports whether the overrides of t may be folded into a base. They always may for
// the first base that asks. For any other, isRepeat is set, and they count against
// [skim.MaxRepeated].
func (a *allowance) take(t *target, base *tree.Node) (allowed, isRepeat bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.first == nil {
		a.first, a.charged = map[*target]place{}, map[charge]bool{}
	}
	at := place{base.File().Name, base.Value.Start}
	if first, ok := a.first[t]; !ok || first == at {
		a.first[t] = at
		return true, false
	}
	if !a.charged[charge{t, at}] && a.repeats <= skim.MaxRepeated {
		a.repeats += t.bytes
		a.charged[charge{t, at}] = a.repeats <= skim.MaxRepeated
	}
	return a.charged[charge{t, at}], true
}

// room returns by how many bytes the view of a primary may exceed its own limit, which
// [Primary.write] works out from the size of its sources.
func (a *allowance) room(primary string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return max(skim.MaxGrowth-a.grown, 0) + a.growth[primary]
}

// grow notes that the view of a primary exceeds its own limit by size bytes. A size of
// zero or less changes nothing.
func (a *allowance) grow(primary string, size int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if more := size - a.growth[primary]; more > 0 {
		if a.growth == nil {
			a.growth = map[string]int{}
		}
		a.growth[primary], a.grown = size, a.grown+more
	}
}
