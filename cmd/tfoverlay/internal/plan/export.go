package plan

// An Export is a copy that stands alone. It has whole trees, the modules that they call,
// and the directories that their links lead to.
type Export struct{ *Plan }

// NewExport returns an empty export.
func NewExport(s Source) Export { return Export{newPlan(s)} }

// Add adds trees and files.
func (e Export) Add(names ...string) error {
	queue := func(names ...string) {
		for _, name := range names {
			if resolved, _ := e.NameOf(e.OnDisk(name)); !isNeverCopied(resolved) {
				e.queue = append(e.queue, request{name, true})
			}
		}
	}
	queue(names...)
	return e.drain(func(d *Dir) {
		queue(e.followCalls(d)...)
		for _, l := range d.dirLinks {
			queue(l.target)
		}
	})
}

// Gaps returns what the export lacks, in order of place.
func (e Export) Gaps() []Gap {
	var gaps []Gap
	for _, d := range e.order {
		gaps = append(append(gaps, d.uncopied...), d.escapes...)
	}
	return e.gapsWith(gaps)
}
