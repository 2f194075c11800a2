package reader

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
)

// FuzzParts checks that parsing a file one block at a time accepts nothing that hcl
// refuses as a whole.
func FuzzParts(f *testing.F) {
	for _, text := range []string{
		"\ufeffa {}\r\n# b\r\nc \"d\" { e = 1 } /* f\n*/ // g\nh {\n  i = <<J\n}\nJ\n}",
		"a { b = }\nc {}\n",
		"a {}\nb {\n  c = 1\n  c = 2\n}\n",
		"a = 1\nb {}\na = 2\n",
		"a {}\n\ufeffb {}\n",
		"a {}\n\r",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := fileOf("override.tf", text)
		if len(text) > skim.Harmless || skim.Check(file.All()) != nil {
			t.Skip("the skimmer refuses it, so it is never parsed in parts")
		}
		_, whole := hclsyntax.ParseConfig(file.Text, "", hcl.InitialPos)
		if parsesInParts(file, 0) && whole.HasErrors() {
			t.Errorf("its parts parse, but of the whole file hcl says %v", whole)
		}
	})
}

func TestAnErrorInAnyPartIsFoundAtItsLine(t *testing.T) {
	lines := slices.Repeat([]string{"locals { a = 1 }\n"}, 3*partSize/16)
	if !parsesInParts(fileOf("override.tf", strings.Join(lines, "")), partSize) {
		t.Error("a valid file does not parse in parts")
	}
	for _, i := range []int{0, len(lines) / 2, len(lines) - 1} {
		broken := slices.Clone(lines)
		broken[i] = "locals { a = 1 + }\n"
		if d := CheckSyntax(fileOf("override.tf", strings.Join(broken, ""))); d == nil || d.Subject.Start.Line != i+1 {
			t.Errorf("with an error on line %d, got %+v", i+1, d)
		}
	}
}
