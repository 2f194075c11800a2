package review

// A comparison divides the findings of two scans into three groups.
type comparison struct {
	gone  []Finding // only in the base
	added []Finding // only in the work tree
	same  []pair
}

// A pair is one finding, as each side has it.
type pair struct{ before, now Finding }

// A key is what two findings must share to be paired. The zero key pairs with nothing.
type key struct{ check, root, address, subject, text string }

// compare pairs the findings of the base with the findings of the work tree. The findings of the base must already
// have the root modules and addresses that the work tree gives them (see followChange). Each old finding excuses
// at most one finding of the work tree, and the closest matches are made first.
func compare(before, now []Finding) *comparison {
	c := &comparison{gone: before, added: now}
	c.pairBy(identityAndText, identityAndText)
	c.pairBy(identity, identity)
	c.pairBy(withCountToggled, identity)
	c.pairBy(looseIfVague, loose) // The base's report has the less exact address.
	c.pairBy(loose, looseIfVague) // The work tree's report has the less exact address.
	return c
}

// pairBy pairs the findings that are still unpaired and have the same key.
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

// identity returns the key of a finding's check, root module and address. If the address names no block, the key
// has the subject too.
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

// withCountToggled returns the identity that a finding of the base would have if the change added count to its
// resource, or removed count. Terraform then moves the object to index 0, or back, automatically. Terraform does
// not do so for a module call, or for a block that a moved block names.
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

// isVague reports whether the scanner has left the block or the block's instance key out of an address. Another
// report may include them for the same finding. For example, within a module a report may have the key for a
// finding about an argument, but not for a finding about a whole block.
func isVague(f Finding) bool {
	return f.IsTerraform && f.Block == "" && (f.Calls != "" || f.Address == "")
}

// loose returns the identity of a finding without the parts that a vague finding may lack.
func loose(f Finding) key {
	switch {
	case f.Calls == "" && f.Block == "":
		// The report gives no address. The block can be found from the line only in native syntax, so the key leaves it out.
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
