package inspect

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/merge"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

func fileOf(name, text string) *source.File {
	return &source.File{Name: name, Text: []byte(text), Syntax: modfile.SyntaxOf(name), Override: modfile.IsOverride(name)}
}

func TestAnAccountHasWhatIsReplacedAndWhatIsIgnored(t *testing.T) {
	indexer := merge.NewIndexer(reader.Config{})
	if d := indexer.Add(fileOf("override.tf", "resource t a {\n  x = 2\n  depends_on = []\n}\n")); d != nil {
		t.Fatal(d.Detail)
	}
	index, _ := indexer.Finish()
	account := NewAccount(index)
	account.Add(merge.NewPrimary(index, fileOf("main.tf", "resource t a {\n  x = 1\n  y = 1\n}\n"), source.Native, nil))

	textOf := func(spans []source.Span) (texts []string) {
		for _, s := range spans {
			texts = append(texts, string(s.Bytes()))
		}
		return texts
	}
	var got []string
	for _, c := range account.Changes() {
		got = append(got, fmt.Sprintf("%s: used %s, unused %s, ignored %s", c.Address, textOf(c.Used), textOf(c.Unused), textOf(c.Ignored)))
	}
	want := []string{
		"t.a.depends_on: used [], unused [depends_on = []], ignored [depends_on = []]",
		"t.a.x: used [x = 2], unused [x = 1], ignored []",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCallsInTakesOnlyArgumentsOfModuleBlocks(t *testing.T) {
	calls := CallsIn(fileOf("a.tf", "resource t module { source = 1 }\nmodule m {\n  source = \"./m\"\n  version {}\n}\n"))
	if len(calls) != 1 || string(calls[0].Source.Value.Bytes()) != `"./m"` || calls[0].Version != nil {
		t.Errorf("got %+v", calls)
	}
}

func TestANearMissTakesBothANameAndARepeat(t *testing.T) {
	diags := NearMisses(reader.Config{}, []*source.File{
		fileOf("main.tf", "variable a {}"),
		fileOf("copy.tf", "variable a {}"),
		fileOf("overrides.tf", "variable a {}"),
		fileOf("my-override.tf", "variable b {}"),
	})
	if len(diags) != 1 || diags[0].Subject.Filename != "overrides.tf" {
		t.Errorf("got %v", diags)
	}
}
