// Package locate takes a path and a line that a tool reports for a copy of the view, and finds the place on disk
// and its causes.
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
	// Copy is the path of the copy. The base name of its parent directory must occur in no other path, because
	// that name is how paths into the copy are recognised.
	Copy string
	Dir  string // where the tool started
	// Scanned has the directories that the tool's paths may start at, other than Dir.
	Scanned []string
	// From says where the tool's paths start, unless a reported place says otherwise. It is [scanner.Unknown] for
	// an unknown tool, which may have changed to any directory of Scanned.
	From scanner.Base
	// AnyFile makes the Locator find every file of the copy, and not only configuration files.
	AnyFile bool
	// CountsRepeats makes an override a cause even if it only repeats its base.
	CountsRepeats bool
	// Trees has the directories in which to look for the callers of a module.
	Trees []string

	export *export  // nil for a temporary copy
	warned sync.Map // the set of reasons given to Warn

	// These maps are caches.
	realDirs  sync.Map // from a directory to its name with symlinks resolved
	diskTexts sync.Map // from a file's name to its text on disk
	causeSets sync.Map // from a causeSetKey to a *causeSet
	called    sync.Map // from a directory to the result of calledFrom

	scrubberOnce sync.Once
	scrubber     *strings.Replacer

	indexOnce sync.Once // guards tails and unescaped
	// tails lists the configuration files by each suffix of their names. For example, "a/main.tf" is under both
	// "a/main.tf" and "main.tf".
	tails map[string][]string
	// unescaped maps the unescaped form of each file's name to the name. Some reports do not tell a space in a
	// name from "%20".
	unescaped map[string]string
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
	// Snippet is the text that the report quotes, if any. It helps to choose between files that the path could
	// mean.
	Snippet string

	start string // the directory that Path is known to start at, if any
}

// An Origin is the place on disk that a reported place came from.
type Origin struct {
	Path      string // as the tool would have spelled it
	hcl.Range        // its Filename is a name in the plan
	// Caller is the outermost module block that leads to the place, if the report names that block. Overrides in
	// other root modules are then not causes. A Caller with no position stands for any block in its file.
	Caller hcl.Range

	from  scanner.Base
	start string // the directory that Path turned out to start at
	// others has the other files that the place may be in. They all have the same reported path and lines.
	others []Origin
}

// Warn records a reason why some places in a report could not be mapped, and so still refer to the view.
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
	// A search for callers also covers nested trees, so a tree below Dir is not needed if all of Dir is scanned.
	for _, tree := range t.Trees {
		if !t.Tool.ScansWholeTree || tree == t.Dir || !plan.Under(t.Dir, tree) {
			l.Trees = append(l.Trees, tree)
		}
	}
	return l
}

// Knows reports whether a place is in a configuration file of the copy.
func (l *Locator) Knows(at Reported) bool { return l.find(at) != nil }

// Locate returns the origin of a place. If the place has no origin, or has several that differ, Locate reports
// false and returns the reported path and positions with no Filename.
func (l *Locator) Locate(at Reported) (Origin, bool) {
	matches := l.find(at)
	if matches == nil && at.Start.Line > 0 && slices.ContainsFunc(l.endingIn(at.Path), l.isMerged) {
		l.Warn("Its paths start at a directory that no argument names. Give the directory to scan as an argument of its own.")
	}
	unmoved := Origin{Path: at.Path, Range: hcl.Range{Start: at.Start, End: at.End}}
	var origins []Origin
	for _, m := range matches {
		if r, ok := l.origin(m.name, unmoved.Range); ok {
			spelled := disk.WithBase(at.Path, path.Base(r.Filename))
			origins = append(origins, Origin{Path: spelled, Range: r, from: at.From, start: m.start})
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

// origin maps a range in a file of the plan to the range on disk.
func (l *Locator) origin(name string, r hcl.Range) (hcl.Range, bool) {
	f := l.Plan.File(name)
	isWholeFile := r.Start == (hcl.Pos{}) && r.End == (hcl.Pos{})
	if f.View == nil || isWholeFile {
		r.Filename = l.Plan.Sources(name)[0]
		if f.ReplacedIn != "" {
			// A file of replaced text starts with a prefix that the file on disk does not have.
			r.Start.Byte = max(r.Start.Byte-len(plan.ReplacedPrefix), 0)
			r.End.Byte = max(r.End.Byte-len(plan.ReplacedPrefix), 0)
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

// StartingLike returns a copy of p whose path is known to start at the same directory as the path of origin.
func (p Reported) StartingLike(origin Origin) Reported {
	p.start = origin.start
	return p
}
