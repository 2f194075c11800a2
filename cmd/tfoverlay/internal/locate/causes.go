package locate

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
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
	shared := l.causesOf(origin)
	if origin.Caller.Filename == "" {
		return shared.all
	}
	causes := slices.Clone(shared.inModules)
	for _, c := range l.trace(Origin{Range: origin.Caller}) {
		if i, ok := shared.ofStacks[c.Range]; ok {
			causes = append(causes, shared.all[i])
		}
	}
	return causes
}

// A causeSet has the causes of a place, through any caller.
type causeSet struct {
	all       []Cause
	inModules []Cause           // those in its own module, or in another that is called
	ofStacks  map[hcl.Range]int // the rest, each with its index in all
}

func (l *Locator) causesOf(origin Origin) *causeSet {
	key := fmt.Sprint(origin.Path, origin.Range, origin.start, origin.from)
	if known, ok := l.causeSets.Load(key); ok {
		return known.(*causeSet)
	}
	s := &causeSet{ofStacks: map[hcl.Range]int{}}
	for _, c := range l.trace(origin) {
		if holds(origin.Range, c.Range) {
			continue
		}
		if dir := path.Dir(c.Filename); dir == path.Dir(origin.Filename) || l.Plan.IsCalled(dir) || strings.Contains(dir, "/.terraform/") {
			s.inModules = append(s.inModules, c)
		} else {
			s.ofStacks[c.Range] = len(s.all)
		}
		s.all = append(s.all, c)
	}
	l.causeSets.Store(key, s)
	return s
}

// trace returns each item of an override that can affect a place.
func (l *Locator) trace(origin Origin) (causes []Cause) {
	seen := map[hcl.Range]bool{}
	for _, at := range append([]Origin{origin}, origin.others...) {
		for i := 0; i < len(l.Trees) && at.Start.Line > 0; i++ {
			for _, change := range l.Plan.View.Causes(l.Trees[i], at.Range) {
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
	case like.from == tool.FromStartOrAbove && l.From != tool.Unknown:
		return withoutParents(filepath.ToSlash(l.Plan.Rel(l.Dir, name)))
	}
	return filepath.ToSlash(l.Plan.Rel(like.start, name))
}
