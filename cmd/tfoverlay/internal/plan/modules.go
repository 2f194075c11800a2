package plan

import (
	"fmt"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/modules"
)

// A call is a module block in the view.
type call struct {
	name, source string
	at           hcl.Range // where the source is written on disk
}

func callsIn(d *Dir, f *File) (calls []call) {
	for _, c := range hclmerge.Calls(f.Name, f.Text) {
		c.SourceRange.Filename = path.Join(d.Name, f.Name)
		if f.View != nil {
			if origin, err := f.View.Origin(c.SourceRange); err == nil {
				c.SourceRange = origin
			}
		}
		calls = append(calls, call{c.Name, c.Source, c.SourceRange})
	}
	return calls
}

func (c call) isLocal() bool {
	_, isLocal := modules.Local("", c.source)
	return isLocal
}

func (c call) isAbsolute() bool { return modules.IsAbsolute(c.source) }

// target returns the name of the local module that a call in d leads to.
func (c call) target(d *Dir) string {
	name, _ := modules.Local(d.Name, c.source)
	return name
}

func (c call) gap(format, subject string) Gap {
	return Gap{Name: c.at.Filename, Line: c.at.Start.Line, Reason: fmt.Sprintf(format, subject)}
}

// followCalls returns the local modules that d calls. It notes a gap for a source that
// leads out of any copy.
func (p *Plan) followCalls(d *Dir) []string {
	for _, c := range d.calls {
		name := c.target(d)
		switch {
		case c.isAbsolute():
			d.escapes = append(d.escapes, c.gap("the source %q is absolute, so a scanner reads it on disk, unmerged; make it relative", c.source))
		case !c.isLocal():
		case name == ".." || strings.HasPrefix(name, "../"):
			gap := c.gap("the source %q is outside the root, so a scanner will not see it", c.source)
			gap.Outside = true
			d.escapes = append(d.escapes, gap)
		default:
			d.called = append(d.called, name)
			for dir := name; dir != "."; dir = path.Dir(dir) {
				p.calledThrough[dir] = true
			}
			for dir := d.Name; !Under(dir, name); dir = path.Dir(dir) {
				p.climbedOut[dir] = true
			}
		}
	}
	return d.called
}
