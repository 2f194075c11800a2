package reader

import (
	"bytes"
	"cmp"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// Requirements are the entries of required_providers, by local name.
type Requirements map[string]requirement

// A requirement says which provider a local name stands for. Either part may be
// empty.
type requirement struct{ source, version string }

// RequirementsIn returns those in a file, or nil if it has no required_providers
// block. It passes over what is malformed, which is the consumer's to report.
func RequirementsIn(f *source.File) (found Requirements) {
	const name = "required_providers"
	if !bytes.Contains(f.Text, []byte(name)) {
		return nil
	}
	r := New(Config{})
	for _, settings := range r.WantedBlocks(f, func(header []byte) bool { return string(header) == "terraform" }) {
		if settings.Span().Len() > skim.MaxParsed {
			continue
		}
		sc := r.ScopeOf(settings)
		for _, block := range r.Items(settings, sc) {
			if block.Name != name || block.Form != tree.Block {
				continue
			}
			if found == nil {
				found = Requirements{}
			}
			for _, entry := range r.Items(block, sc.Within(block)) {
				found[entry.Name] = requirementOf(entry)
			}
		}
	}
	return found
}

func requirementOf(entry *tree.Node) (r requirement) {
	e := lang.Expression(entry)
	object, ok := e.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return requirement{version: lang.Text(e)}
	}
	for _, item := range object.Items {
		switch lang.Key(item) {
		case "source":
			r.source = lang.Text(item.ValueExpr)
		case "version":
			r.version = lang.Text(item.ValueExpr)
		}
	}
	return r
}

// UseBuiltInShapes lets r consult the built-in shapes for the blocks of a primary.
// That takes knowing which provider a local name stands for. InOverrides returns the
// requirements in the override files, and others those in the other primaries. A
// module has one required_providers block among its primaries, so others is called
// only if this primary lacks it.
func (r *Reader) UseBuiltInShapes(primary *source.File, inOverrides, others func() Requirements) {
	inPrimaries := sync.OnceValue(func() Requirements {
		if own := RequirementsIn(primary); own != nil {
			return own
		}
		return others()
	})
	r.providers.required = func(local string) requirement {
		if overridden, ok := inOverrides()[local]; ok {
			return overridden
		}
		return inPrimaries()[local]
	}
}

// provider returns the namespace and name of the provider with a local name.
func (r requirement) provider(local string) (namespace, name string) {
	parts := strings.Split("hashicorp/"+strings.ToLower(cmp.Or(r.source, local)), "/")
	return parts[len(parts)-2], parts[len(parts)-1]
}
