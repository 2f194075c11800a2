package locate

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// First returns as many of a finding's causes as are shown, and words that count the rest, if any.
func First(causes []Cause) (shown []Cause, rest string) {
	const most = 10
	if len(causes) <= most {
		return causes, ""
	}
	return causes[:most], fmt.Sprintf(", and %d more", len(causes)-most)
}

// A Cause is an item of an override that can affect a place. Its path is spelled as that
// of the place is.
type Cause struct {
	Address string
	Origin
}

// Causes returns the causes of a located place, but for those within its own lines. The caller
// must not change them.
//
// Many stacks may share a module, and a report has its finding once for each. So what they have in
// common is worked out once, and each finding costs only the causes of its own caller.
func (l *Locator) Causes(origin Origin) []Cause {
	if origin.Start.Line < 1 {
		return nil
	}
	shared := l.causesOf(origin)
	if origin.Caller.Filename == "" {
		return shared.all
	}
	// Its caller leads to some modules, and all that they have counts. Of the rest, only what affects that call does.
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
	called = slices.Clip(slices.Compact(slices.Sorted(slices.Values(called))))
	l.called.Store(dir, called)
	return called
}

// A causeSet has the causes of a place, through any caller. Its maps have indexes into all.
type causeSet struct {
	all     []Cause
	byDir   map[string][]int
	byRange map[hcl.Range]int
}

func (l *Locator) causesOf(origin Origin) *causeSet {
	key := fmt.Sprint(origin.Path, origin.Range, origin.start, origin.from)
	if known, ok := l.causeSets.Load(key); ok {
		return known.(*causeSet)
	}
	s := &causeSet{byDir: map[string][]int{}, byRange: map[hcl.Range]int{}}
	for _, c := range l.trace(origin) {
		if dir := path.Dir(c.Filename); !holds(origin.Range, c.Range) {
			s.byDir[dir], s.byRange[c.Range] = append(s.byDir[dir], len(s.all)), len(s.all)
			s.all = append(s.all, c)
		}
	}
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
					if hclmerge.IsOverride(path.Base(r.Filename)) && !seen[r] {
						seen[r], causes = true, append(causes, Cause{change.Address, Origin{Path: l.spell(r.Filename, at), Range: r}})
					}
				}
			}
		}
	}
	return causes
}

// holds reports whether the lines of one range include those of another.
func holds(outer, inner hcl.Range) bool {
	return outer.Filename == inner.Filename && outer.Start.Line <= inner.Start.Line && inner.End.Line <= max(outer.Start.Line, outer.End.Line)
}

// spell returns the path that the tool would have given a file, judging by a located place.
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
