package plan

// NewExport returns the plan for a self-contained copy of all of s.
func NewExport(s Source) (*Plan, error) {
	s.Strict = true
	p := newPlan(s)
	p.queue = []request{{name: ".", deep: true}}
	err := p.drain(func(d *Dir) {
		p.gaps = append(p.gaps, d.uncopied...)
		for _, name := range p.followCalls(d) {
			if resolved, _ := p.NameOf(p.OnDisk(name)); !isNeverCopied(resolved) {
				p.queue = append(p.queue, request{name: name, deep: true})
			}
		}
	})
	return p, err
}
