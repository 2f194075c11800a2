package trivy

import (
	"cmp"
	"path"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// A site is a block in the modules of one root module. Its address has no instance keys.
type site struct{ root, address string }

// A failedCheck is a check that fails for some instance of a block. It identifies a finding across probes.
type failedCheck struct {
	check string
	site
}

func failedCheckOf(f scanner.Finding) failedCheck {
	outermost := f.Place
	if len(f.Callers) > 0 {
		outermost = f.Callers[len(f.Callers)-1]
	}
	return failedCheck{f.Check, site{path.Dir(outermost.Path), withoutKeys(addressOf(f))}}
}

// addressOf returns the address of the instance that a finding is about.
func addressOf(f scanner.Finding) string {
	return f.Calls + cmp.Or(f.Block, outline.AddressInHeader(f.Subject))
}

// A gap is a block that Trivy does not expand, though Terraform may.
type gap struct {
	unexpanded
	// unreadTfvars is set if Trivy found that the block has no instances, but did not read this tfvars file.
	unreadTfvars string
}

// gapsIn returns the gaps in the result of a probe. The argument guessed is the field of [doubts].
func gapsIn(probed *probeResult, guessed map[string]bool) (gaps []gap) {
	t := probed.Twin
	for _, u := range unexpandedIn(probed.log) {
		g := gap{unexpanded: u}
		if u.reason == noInstances && len(t.Scanned) > 0 {
			g.unreadTfvars = unreadTfvars(t, path.Join(t.Scanned[0], u.root))
		}
		if u.reason != noInstances || g.unreadTfvars != "" || guessed[g.block()] {
			gaps = append(gaps, g)
		}
	}
	return gaps
}

// gapAround returns the first gap that is either the block of a failed check, or a module call that leads to that block.
func gapAround(gaps []gap, failed failedCheck) (gap, bool) {
	for _, g := range gaps {
		if g.root == failed.root && strings.HasPrefix(failed.address+".", g.address+".") {
			return g, true
		}
	}
	return gap{}, false
}

// block returns the address of the gap's block within its own module.
func (g gap) block() string {
	steps := strings.Split(g.address, ".")
	for len(steps) > 2 && steps[0] == "module" {
		steps = steps[2:]
	}
	return strings.Join(steps, ".")
}

// needsItsInstances reports whether removing count and for_each from the gap's block could be enough to make a
// finding disappear. If so, a probe without these arguments cannot show that the finding is fixed.
func (g gap) needsItsInstances(f scanner.Finding) bool {
	if strings.HasPrefix(g.block(), "data.") {
		return true // Trivy checks a data block through the references to it, which name an instance.
	}
	isOfGapAsAWhole := !f.IsOfItem && failedCheckOf(f).address == g.address
	if isOfGapAsAWhole {
		return false // The finding is about an argument that is missing.
	}
	// With instances on disk, the finding may come from each.value, or from the iterator of a dynamic block.
	return g.reason == unknownDynamic || hasKeyAt(addressOf(f), g.address)
}

// hasKeyAt reports whether an address has an instance key right after the given leading steps, which are written
// without keys. For example, module.a[0].aws_instance.web has a key after "module.a".
func hasKeyAt(address, steps string) bool {
	for _, key := range instanceKey.FindAllStringIndex(address, -1) {
		if withoutKeys(address[:key[0]]) == steps {
			return true
		}
	}
	return false
}
