package review

// A comparison sorts the findings of two scans.
type comparison struct {
	gone  []Finding // only in the base
	added []Finding // only in the work tree
	same  []pair
}

// A pair is one finding, as each side has it.
type pair struct{ before, now Finding }

// A key is what two findings must share to be paired. The zero key pairs with nothing.
type key struct{ check, root, address, subject, text string }

// compare pairs the findings of the base with those of the work tree. Those of the base must have the
// root modules and addresses that the work tree gives them. Each excuses at most one, and the closest
// matches are made first.
func compare(before, now []Finding) *comparison {
	c := &comparison{gone: before, added: now}
	c.pairBy(identityAndText, identityAndText)
	c.pairBy(identity, identity)
	c.pairBy(withCountToggled, identity)
	c.pairBy(looseIfVague, loose) // The base's report says less than that of the work tree.
	c.pairBy(loose, looseIfVague) // The work tree's says less.
	return c
}

// pairBy pairs the findings that are still single and have the same key.
func (c *comparison) pairBy(keyBefore, keyNow func(Finding) key) {
	waiting := map[key][]int{}
	for i, f := range c.gone {
		if k := keyBefore(f); k != (key{}) {
			waiting[k] = append(waiting[k], i)
		}
	}
	isPaired := make([]bool, len(c.gone))
	var added []Finding
	for _, f := range c.added {
		k := keyNow(f)
		if len(waiting[k]) == 0 {
			added = append(added, f)
			continue
		}
		i := waiting[k][0]
		waiting[k] = waiting[k][1:]
		isPaired[i] = true
		c.same = append(c.same, pair{c.gone[i], f})
	}
	var gone []Finding
	for i, f := range c.gone {
		if !isPaired[i] {
			gone = append(gone, f)
		}
	}
	c.gone = gone
	c.added = added
}

// identity is the check, the root module and the address. If the address names no block, the
// subject takes its place.
func identity(f Finding) key {
	k := key{check: f.Check, root: f.Root, address: f.steps.String()}
	if !f.namesBlock {
		k.subject = f.Subject
	}
	return k
}

func identityAndText(f Finding) key {
	k := identity(f)
	k.text = f.text
	return k
}

// withCountToggled is the identity that a finding of the base has if the change adds count to its
// resource, or removes it. Terraform then moves the object to index 0, or back, by itself. It does so
// for no module call, and for no block that a moved block names.
func withCountToggled(f Finding) key {
	if !f.namesBlock || f.isMoved {
		return key{}
	}
	switch f.steps.lastKey() {
	case "":
		f.steps = f.steps.withLastKey("[0]")
	case "[0]":
		f.steps = f.steps.withLastKey("")
	default:
		return key{}
	}
	return identity(f)
}

// isVague reports whether the scanner has left the block or its instance key out of an address. It
// may give them for the same finding elsewhere. Within a module, a report may have the key for a
// finding about an argument, and not for one about a whole block.
func isVague(f Finding) bool {
	return f.IsTerraform && f.Block == "" && (f.Calls != "" || f.Address == "")
}

// loose is the identity without what a vague finding may lack.
func loose(f Finding) key {
	switch {
	case f.Calls == "" && f.Block == "": // We find the block of such a finding only in native syntax.
		return key{check: f.Check, root: f.Root, subject: f.Subject}
	case f.namesBlock:
		f.steps = f.steps.withLastKey("")
	}
	return identity(f)
}

func looseIfVague(f Finding) key {
	if !isVague(f) {
		return key{}
	}
	return loose(f)
}
