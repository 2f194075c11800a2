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

// A requirement says which provider a local name stands for. Either field may be
// empty.
type requirement struct{ source, version string }

// RequirementsIn returns the requirements in a file, or nil if the file has no
// required_providers block. It skips malformed text, which the program that reads the
// view will report.
func RequirementsIn(f *source.File) (found Requirements) {
	const name = "required_providers"
	if !bytes.Contains(f.Text, []byte(name)) {
		return nil
	}
	r := New(Config{})
	isTerraform := func(header []byte) bool { return string(header) == "terraform" }
	for _, settings := range r.WantedBlocks(f, isTerraform) {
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

// requirementOf reads an entry of required_providers, which is an object or only a version.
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

// UseBuiltInShapes lets r consult the built-in shapes for the blocks of a primary. To do so,
// r must know which provider a local name stands for.
//
// The function inOverrides returns the requirements in the override files, and the function
// others returns the requirements in the other primaries. A module has one required_providers
// block among its primaries, so others is called only if this primary lacks that block.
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

// provider returns the namespace and name of the provider with a local name. The source
// defaults to the local name, and the namespace to "hashicorp".
func (r requirement) provider(local string) (namespace, name string) {
	address := strings.ToLower(cmp.Or(r.source, local))
	parts := strings.Split("hashicorp/"+address, "/")
	return parts[len(parts)-2], parts[len(parts)-1]
}
