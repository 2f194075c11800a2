package cause

// A vertex is something that has causes. It must be comparable.
type vertex interface {
	// follow returns its own causes, and the vertices whose causes it has too.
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
	open   []*visit // those whose component is not complete, in order of number
}

// A visit is what the search knows of one vertex.
type visit struct {
	number int      // in order of discovery
	lowest int      // the least number of an open vertex that it is known to lead to
	next   []vertex // those still to look at
	found  []set    // its own causes, and those of the complete vertices that it leads to

	complete bool
	causes   set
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
			v.found, v.next = append(v.found, w.causes), v.next[1:]
		default:
			v.lowest, v.next = min(v.lowest, w.lowest), v.next[1:]
		}
	}
	return first.causes
}

func (r *reach) discover(at vertex) *visit {
	if r.visits == nil {
		r.visits = map[vertex]*visit{}
	}
	own, next := at.follow()
	v := &visit{number: len(r.visits), lowest: len(r.visits), next: next, found: []set{own}}
	r.visits[at], r.open = v, append(r.open, v)
	return v
}

// completeComponent gives first, and all the open vertices after it, their causes.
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
