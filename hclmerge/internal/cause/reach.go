package cause

// A vertex is something that has causes. It must be comparable.
type vertex interface {
	// follow returns the vertex's own causes, and the vertices whose causes it inherits.
	follow() (own set, next []vertex)
}

// A reach works out the causes of vertices. It follows each vertex once, however
// many findings lead to it.
//
// The vertices of a cycle all have the same causes, so this is Tarjan's search
// for strongly connected components. It keeps a stack of its own, since a chain
// of references may be as long as the module.
type reach struct {
	visits map[vertex]*visit
	open   []*visit // the visits whose component is not complete, in order of number
}

// A visit is what the search knows of one vertex.
type visit struct {
	number int      // in order of discovery
	lowest int      // the least number of an open vertex that this vertex is known to lead to
	next   []vertex // the edges that are still to be looked at
	found  []set    // the vertex's own causes, and the causes of the complete vertices that it leads to

	complete bool
	causes   set // valid once complete is set
}

// from returns the causes of a vertex.
func (r *reach) from(start vertex) set {
	if known := r.visits[start]; known != nil {
		return known.causes
	}
	first := r.discover(start)
	for path := []*visit{first}; len(path) > 0; {
		v := path[len(path)-1]
		if len(v.next) == 0 {
			path = path[:len(path)-1]
			if v.lowest == v.number {
				r.completeComponent(v)
			}
			continue
		}
		switch w := r.visits[v.next[0]]; {
		case w == nil:
			// The edge stays in v.next, and is looked at again once w is searched.
			path = append(path, r.discover(v.next[0]))
		case w.complete:
			v.found = append(v.found, w.causes)
			v.next = v.next[1:]
		default:
			v.lowest = min(v.lowest, w.lowest)
			v.next = v.next[1:]
		}
	}
	return first.causes
}

// discover follows a vertex that the search has not met before, and opens a visit for it.
func (r *reach) discover(at vertex) *visit {
	if r.visits == nil {
		r.visits = map[vertex]*visit{}
	}
	own, next := at.follow()
	v := &visit{number: len(r.visits), lowest: len(r.visits), next: next, found: []set{own}}
	r.visits[at] = v
	r.open = append(r.open, v)
	return v
}

// completeComponent closes the component made of first and all the open vertices after
// first. Each of them gets the union of the causes that any of them has found.
func (r *reach) completeComponent(first *visit) {
	start := len(r.open) - 1
	found := first.found
	for ; r.open[start] != first; start-- {
		found = append(found, r.open[start].found...)
	}
	causes := union(found)
	for _, v := range r.open[start:] {
		*v = visit{complete: true, causes: causes}
	}
	r.open = r.open[:start]
}
