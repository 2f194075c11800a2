package merge

import (
	"sync"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
)

// An allowance keeps the view of one directory from growing far larger than its files.
// A view can grow in two ways, and each way has a limit that all the primaries share:
//
//   - A base that is declared many times gets a copy of its overrides each time.
//   - Deep indentation is repeated on every line that the merge writes.
//
// Only a module that the engines refuse, or a contrived module, comes near either limit.
//
// An allowance is safe for concurrent use. A primary that is merged twice is charged once.
type allowance struct {
	mu            sync.Mutex
	firstBase     map[*target]place // the base that each target was first folded into
	fitted        map[charge]bool   // for each later copy of a base: whether it fitted in the limit
	repeatedBytes int               // bytes of overrides that the later copies have taken
	growth        map[string]int    // for each primary: by how many bytes its view exceeds its own limit
	totalGrowth   int               // the sum of growth
}

// A place identifies one copy of a base that is declared several times.
type place struct {
	file   string
	offset int
}

// A charge is the folding of a target into the base at one place.
type charge struct {
	*target
	place
}

// take reports whether the overrides of t may be folded into base. The first base of a
// target is always allowed. For any other base, isRepeat is true, and the size of the
// overrides counts against [skim.MaxRepeated].
func (a *allowance) take(t *target, base *tree.Node) (allowed, isRepeat bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.firstBase == nil {
		a.firstBase = map[*target]place{}
		a.fitted = map[charge]bool{}
	}
	at := place{base.File().Name, base.Value.Start}
	if first, ok := a.firstBase[t]; !ok || first == at {
		a.firstBase[t] = at
		return true, false
	}
	repeat := charge{t, at}
	if !a.fitted[repeat] && a.repeatedBytes <= skim.MaxRepeated {
		a.repeatedBytes += t.bytes
		a.fitted[repeat] = a.repeatedBytes <= skim.MaxRepeated
	}
	return a.fitted[repeat], true
}

// room returns by how many bytes the view of a primary may exceed its own limit, which
// [Primary.write] works out from the size of its sources.
func (a *allowance) room(primary string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return max(skim.MaxGrowth-a.totalGrowth, 0) + a.growth[primary]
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
		a.growth[primary] = size
		a.totalGrowth += more
	}
}
