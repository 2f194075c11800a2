package merge

import (
	"sync"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// An allowance is what the primaries of one directory may spend together, beyond
// what is in proportion to their own text and to that of the overrides. Only a
// module that the engines refuse, or a contrived one, comes near it.
//
// It is safe for concurrent use. A primary that is merged again is not charged
// again.
type allowance struct {
	mu      sync.Mutex
	first   map[*target]place // the base that each target was first folded into
	charged map[charge]bool
	repeats int            // bytes of overrides that further bases have taken
	growth  map[string]int // by primary: the bytes of its view past its due
	grown   int            // their sum
}

type place struct {
	file   string
	offset int
}

type charge struct {
	*target
	place
}

// take reports whether a base may have the overrides of t, and whether another
// has had them before.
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

// room returns how far past its due the view of a primary may grow.
func (a *allowance) room(primary string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return max(skim.MaxGrowth-a.grown, 0) + a.growth[primary]
}

// grow notes that it has done so.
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
