// Package locate leads from a path and a line that a tool reports, about a copy of the
// view, to the place on disk and its causes.
package locate

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// A Locator knows where a copy is, and where a tool ran in it. Its directories are names
// in the plan. It is safe for concurrent use.
type Locator struct {
	Plan *plan.Plan
	// Copy is the path of the copy. The name of its parent must be in no other path.
	Copy string
	Dir  string // where the tool started
	// Scanned has the directories that the tool's paths may start at, other than Dir.
	Scanned []string
	// From is where they do start, unless a place says otherwise. If it is unknown, we do
	// not know the tool, and it may have moved to any of Scanned.
	From scanner.Base
	// AnyFile has it locate every file of the copy, and not only configuration files.
	AnyFile bool
	// CountsRepeats makes an override a cause even if it only repeats its base.
	CountsRepeats bool
	// Trees has the directories in which to look for the callers of a module.
	Trees []string

	export                                         *export // nil for a temporary copy
	warned, realDirs, diskTexts, causeSets, called sync.Map
	scrubber                                       *strings.Replacer
	tails                                          map[string][]string
	unescaped                                      map[string]string // Some reports do not tell a space in a name from "%20".
	scrubberOnce, tailsOnce                        sync.Once
}

// A Reported place is a path as a tool has written it, with positions in that file of the copy.
// With no position, it stands for the whole file.
type Reported struct {
	Path       string
	Start, End hcl.Pos
	// Base is the directory that the report says the path starts at, as the report spells it.
	Base string
	// From is where the paths start in this kind of report, if that is known.
	From scanner.Base
	// Snippet is the text that the report quotes, if any. It may tell two files apart.
	Snippet string

	start string // the directory that Path is known to start at, if any
}

// An Origin is the place on disk that a reported one came from.
type Origin struct {
	Path      string // as the tool would have spelled it
	hcl.Range        // its Filename is a name in the plan
	// Caller is the outermost module block that leads to it, if the report names that. Then no
	// other root module has causes of it. With no position, it is any block of its file.
	Caller hcl.Range

	from  scanner.Base
	start string // the directory that Path turned out to start at
	// others has the other files that it may be in. The path and lines are the same for them all.
	others []Origin
}

// Warn notes why places in a report stay those of the view.
func (l *Locator) Warn(reason string) { l.warned.Store(reason, true) }

// Diagnostics returns the warnings so far.
func (l *Locator) Diagnostics() (diags hcl.Diagnostics) {
	for reason := range l.warned.Range {
		diags = append(diags, diagnostic.New(hclmerge.CodeUnmappedReport, reason.(string)))
	}
	slices.SortFunc(diags, func(a, b *hcl.Diagnostic) int { return strings.Compare(a.Detail, b.Detail) })
	return diags
}

// OfTwin returns a locator for the reports of a scanner that runs in a twin.
func OfTwin(t *twin.Twin) *Locator {
	l := &Locator{Plan: t.Plan.Plan, Copy: t.Root, Dir: t.Dir, Scanned: t.Scanned, From: t.Tool.From}
	// The search for callers covers the trees within a tree too.
	for _, tree := range t.Trees {
		if !t.Tool.ScansWholeTree || tree == t.Dir || !plan.Under(t.Dir, tree) {
			l.Trees = append(l.Trees, tree)
		}
	}
	return l
}

// Knows reports whether a place is in a configuration file of the copy.
func (l *Locator) Knows(at Reported) bool { return l.find(at) != nil }

// Locate returns the origin of a place. If there is none, or it could be one of several, it
// returns false, and the reported path and positions with no Filename.
func (l *Locator) Locate(at Reported) (Origin, bool) {
	matches := l.find(at)
	if matches == nil && at.Start.Line > 0 && slices.ContainsFunc(l.endingIn(at.Path), l.isMerged) {
		l.Warn("Its paths start at a directory that no argument names. Give the directory to scan as an argument of its own.")
	}
	unmoved := Origin{Path: at.Path, Range: hcl.Range{Start: at.Start, End: at.End}}
	var origins []Origin
	for _, m := range matches {
		if r, ok := l.origin(m.name, unmoved.Range); ok {
			origins = append(origins, Origin{Path: disk.WithBase(at.Path, path.Base(r.Filename)), Range: r, from: at.From, start: m.start})
		}
	}
	differs := func(o Origin) bool {
		return o.Path != origins[0].Path || o.Start != origins[0].Start || o.End != origins[0].End
	}
	switch {
	case len(origins) == 0:
		return unmoved, false
	case slices.ContainsFunc(origins, differs):
		l.Warn(fmt.Sprintf("%s could be in more than one of the directories scanned. Scan one at a time.", at.Path))
		return unmoved, false
	}
	first := origins[0]
	first.others = slices.DeleteFunc(origins, func(o Origin) bool { return o.Filename == first.Filename })
	return first, true
}

func (l *Locator) isMerged(name string) bool { return l.Plan.File(name).View != nil }

// origin returns the range on disk of one in a file of the plan.
func (l *Locator) origin(name string, r hcl.Range) (hcl.Range, bool) {
	f := l.Plan.File(name)
	if f.View == nil || r.Start == (hcl.Pos{}) && r.End == (hcl.Pos{}) {
		r.Filename = l.Plan.Sources(name)[0]
		if f.ReplacedIn != "" {
			r.Start.Byte, r.End.Byte = max(r.Start.Byte-len(plan.ReplacedPrefix), 0), max(r.End.Byte-len(plan.ReplacedPrefix), 0)
		}
		return r, true
	}
	r.Filename = name
	origin, err := f.View.Origin(r)
	if err != nil && r.End != r.Start { // Some tools count a line or a column too many.
		r.End = r.Start
		origin, err = f.View.Origin(r)
	}
	return origin, err == nil
}

// ViewText returns all the text of the file of the copy that a place is in, or nil.
func (l *Locator) ViewText(at Reported) []byte {
	if matches := l.find(at); matches != nil {
		return l.Plan.File(matches[0].name).Text
	}
	return nil
}

// DiskText returns all the text of the file on disk that an origin is in, or nil.
func (l *Locator) DiskText(at Origin) []byte {
	text, ok := l.diskTexts.Load(at.Filename)
	if !ok {
		text, _ = fs.ReadFile(l.Plan.Disk, at.Filename)
		l.diskTexts.Store(at.Filename, text)
	}
	return text.([]byte)
}

// StartingLike returns a reported place, now that its path is known to start where that of origin does.
func (p Reported) StartingLike(origin Origin) Reported {
	p.start = origin.start
	return p
}
