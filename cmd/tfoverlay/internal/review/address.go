package review

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
)

// An address leads from a root module through module calls to a block, such as
// module.db["eu"].aws_ebs_volume.data[0]. Each step but the last is a module call.
type address []step

// A step is one instance of a block.
type step struct {
	block string // such as module.db or aws_ebs_volume.data
	key   string // such as ["eu"] or [0], or "" if the block is not repeated
}

func (s step) isCall() bool { return strings.HasPrefix(s.block, "module.") }

func (a address) String() string {
	var steps []string
	for _, s := range a {
		steps = append(steps, s.block+s.key)
	}
	return strings.Join(steps, ".")
}

// lastKey returns the key of the last step.
func (a address) lastKey() string {
	if len(a) == 0 {
		return ""
	}
	return a[len(a)-1].key
}

// withLastKey returns a copy of a whose last step has another key.
func (a address) withLastKey(key string) address {
	a = slices.Clone(a)
	if len(a) > 0 {
		a[len(a)-1].key = key
	}
	return a
}

// parseAddress reads an address as a scanner writes it. A text that is not a valid address becomes a single step,
// which equals only the same text and matches no moved block.
func parseAddress(text string) address {
	text = strings.TrimSuffix(text, ".")
	if text == "" {
		return nil
	}
	if len(text) <= skim.Harmless {
		traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
		if a, ok := addressOf(traversal); ok && !diags.HasErrors() {
			return a
		}
	}
	return address{{block: text}}
}

// addressOf turns a reference into an address. It reports false if the reference names anything but a
// block, such as an argument.
func addressOf(traversal hcl.Traversal) (a address, ok bool) {
	var names []string // the names of the step that is not complete yet
	for _, part := range traversal {
		switch part := part.(type) {
		case hcl.TraverseRoot:
			names = append(names, part.Name)
		case hcl.TraverseAttr:
			names = append(names, part.Name)
		case hcl.TraverseIndex:
			key := keyOf(part.Key)
			followsCompleteStep := len(a) > 0 && len(names) == 0
			if key == "" || !followsCompleteStep || a.lastKey() != "" {
				return nil, false
			}
			a[len(a)-1].key = key
			continue
		default:
			return nil, false
		}
		if len(a) > 0 && !a[len(a)-1].isCall() {
			return nil, false
		}
		if len(names) == namesInStep(names[0]) {
			a = append(a, step{block: strings.TrimPrefix(strings.Join(names, "."), "resource.")})
			names = nil
		}
	}
	return a, len(a) > 0 && len(names) == 0
}

// namesInStep returns how many names a step has, given its first name. For example, aws_vpc.main and module.db
// have two names, and data.aws_vpc.main has three.
func namesInStep(first string) int {
	switch first {
	case "data", "ephemeral", "resource":
		return 3
	}
	return 2
}

// keyOf formats an instance key, such as ["eu"] or [0]. It returns "" if the value cannot be a key.
func keyOf(value cty.Value) string {
	if value.IsNull() || !value.IsKnown() {
		return ""
	}
	if value.Type() == cty.String {
		return "[" + strconv.Quote(value.AsString()) + "]"
	}
	if value.Type() != cty.Number || !value.AsBigFloat().IsInt() {
		return ""
	}
	index, _ := value.AsBigFloat().Int64()
	return "[" + strconv.FormatInt(index, 10) + "]"
}
