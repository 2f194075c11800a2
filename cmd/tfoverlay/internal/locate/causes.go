package locate

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// A Cause is an item of an override that can affect a place. Its path is spelled as that
// of the place is.
type Cause struct {
	Address string
	Origin
}

// Causes returns the causes of a located place, but for those within its own lines.
func (l *Locator) Causes(origin Origin) (causes []Cause) {
	if origin.Start.Line == 0 {
		return nil
	}
	for _, at := range append([]Origin{origin}, origin.others...) {
		for _, tree := range l.Trees {
			for _, change := range l.Plan.View.Causes(tree, at.Range) {
				for _, r := range change.Used {
					isKnown := slices.ContainsFunc(causes, func(c Cause) bool { return c.Range == r })
					if hclmerge.IsOverride(path.Base(r.Filename)) && !holds(at.Range, r) && !isKnown {
						causes = append(causes, Cause{change.Address, Origin{Path: l.spell(r.Filename, at), Range: r}})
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
