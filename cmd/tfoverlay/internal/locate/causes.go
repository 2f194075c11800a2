package locate

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// First returns the causes of a finding that are shown. If some are left out, rest counts them, as in ", and 3
// more".
func First(causes []Cause) (shown []Cause, rest string) {
	const most = 10
	if len(causes) <= most {
		return causes, ""
	}
	return causes[:most], fmt.Sprintf(", and %d more", len(causes)-most)
}

// A Cause is an item of an override that can affect a place. Its path is spelled in the same way as the path of
// the place.
type Cause struct {
	Address string
	Origin
}

// Causes returns the causes of a located place, except for those within the place's own lines. The caller must not
// change the result.
//
// Many stacks may share a module, and a report has the module's finding once for each stack. So the causes through
// all callers are worked out once, and each finding then selects the causes for its own caller.
func (l *Locator) Causes(origin Origin) []Cause {
	if origin.Start.Line < 1 {
		return nil
	}
	shared := l.causesOf(origin)
	if origin.Caller.Filename == "" {
		return shared.all
	}
	// Every cause counts in the finding's own module, and in the modules that are called from the caller's
	// directory. Any other cause counts only if it affects the calling module block.
	var found []int
	for _, dir := range append(l.calledFrom(path.Dir(origin.Caller.Filename)), path.Dir(origin.Filename)) {
		found = append(found, shared.byDir[dir]...)
	}
	for _, c := range l.trace(Origin{Range: origin.Caller}) {
		if i, ok := shared.byRange[c.Range]; ok {
			found = append(found, i)
		}
	}
	slices.Sort(found)
	var causes []Cause
	for _, i := range slices.Compact(found) {
		causes = append(causes, shared.all[i])
	}
	return causes
}

// calledFrom returns the modules that the calls in a directory lead to, at any depth.
func (l *Locator) calledFrom(dir string) (called []string) {
	if known, ok := l.called.Load(dir); ok {
		return known.([]string)
	}
	for _, c := range l.Plan.Follow(dir) {
		called = append(called, c.To)
	}
	slices.Sort(called)
	// The slice is cached and shared. Clip makes sure that a caller who appends to it gets a copy.
	called = slices.Clip(slices.Compact(called))
	l.called.Store(dir, called)
	return called
}

// A causeSet has the causes of a place, through any caller. Its maps have indexes into all.
type causeSet struct {
	all     []Cause
	byDir   map[string][]int
	byRange map[hcl.Range]int
}

// A causeSetKey identifies a place, and the spelling that the paths of its causes must have.
type causeSetKey struct {
	path  string
	at    string // the range as text, which has no byte offsets
	start string
	from  scanner.Base
}

// causesOf returns the causes of a place through all callers. The result is cached.
func (l *Locator) causesOf(origin Origin) *causeSet {
	key := causeSetKey{path: origin.Path, at: origin.String(), start: origin.start, from: origin.from}
	if known, ok := l.causeSets.Load(key); ok {
		return known.(*causeSet)
	}
	s := &causeSet{byDir: map[string][]int{}, byRange: map[hcl.Range]int{}}
	for _, c := range l.trace(origin) {
		if holds(origin.Range, c.Range) {
			continue
		}
		dir := path.Dir(c.Filename)
		s.byDir[dir] = append(s.byDir[dir], len(s.all))
		s.byRange[c.Range] = len(s.all)
		s.all = append(s.all, c)
	}
	key.path = strings.Clone(key.path) // The path may be a substring that would keep a whole report in memory.
	l.causeSets.Store(key, s)
	return s
}

// trace returns each item of an override that can affect a place.
func (l *Locator) trace(origin Origin) (causes []Cause) {
	changesAt := l.Plan.View.Causes
	if l.CountsRepeats {
		changesAt = l.Plan.View.Dependencies
	}
	seen := map[hcl.Range]bool{}
	for _, at := range append([]Origin{origin}, origin.others...) {
		for _, tree := range l.Trees {
			for _, change := range changesAt(tree, at.Range) {
				for _, r := range change.Used {
					if seen[r] || !hclmerge.IsOverride(path.Base(r.Filename)) {
						continue
					}
					seen[r] = true
					item := Origin{Path: l.spell(r.Filename, at), Range: r}
					causes = append(causes, Cause{Address: change.Address, Origin: item})
				}
			}
		}
	}
	return causes
}

// holds reports whether the lines of outer include all the lines of inner.
func holds(outer, inner hcl.Range) bool {
	lastLine := max(outer.Start.Line, outer.End.Line)
	return outer.Filename == inner.Filename && outer.Start.Line <= inner.Start.Line && inner.End.Line <= lastLine
}

// spell returns the path that the tool would have reported for a file of the plan, judging by how the tool spelled
// the path of like.
func (l *Locator) spell(name string, like Origin) string {
	switch {
	case path.Dir(name) == path.Dir(like.Filename):
		return disk.WithBase(like.Path, path.Base(name))
	case like.start == "":
		return disk.WithBase(like.Path, "") + filepath.ToSlash(l.Plan.Rel(path.Dir(like.Filename), name))
	case like.from == scanner.FromStartOrAbove && l.From != scanner.Unknown:
		return withoutParents(filepath.ToSlash(l.Plan.Rel(l.Dir, name)))
	}
	return filepath.ToSlash(l.Plan.Rel(like.start, name))
}
