package review

import (
	"testing"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// inBlock returns a Terraform finding whose report names its block.
func inBlock(check, root, calls, block string) Finding {
	return Finding{
		Finding: scanner.Finding{Check: check, Calls: calls, Block: block, IsTerraform: true},
		Root:    root, Address: calls + block, steps: parseAddress(calls + block), namesBlock: true,
	}
}

// keyless returns a finding whose block we have looked up ourselves, and so know without its key.
func keyless(calls, block string) Finding {
	f := inBlock("A", "r", calls, block)
	f.Block = ""
	return f
}

func secret(file, text string) Finding {
	return Finding{Finding: scanner.Finding{Check: "A", Subject: text}, Root: file, text: text}
}

func TestCompare(t *testing.T) {
	old := inBlock("A", "r", "", "a.x")
	edited := old
	edited.text = "other"
	for name, c := range map[string]struct {
		before, now []Finding
		added, same int
	}{
		"the same":              {[]Finding{old}, []Finding{old}, 0, 1},
		"other text":            {[]Finding{old}, []Finding{edited}, 0, 1},
		"another check":         {[]Finding{old}, []Finding{inBlock("B", "r", "", "a.x")}, 1, 0},
		"another root module":   {[]Finding{old}, []Finding{inBlock("A", "s", "", "a.x")}, 1, 0},
		"another block":         {[]Finding{old}, []Finding{inBlock("A", "r", "", "a.y")}, 1, 0},
		"another call":          {[]Finding{inBlock("A", "r", "module.m.", "a.x")}, []Finding{inBlock("A", "r", "module.n.", "a.x")}, 1, 0},
		"another key":           {[]Finding{inBlock("A", "r", "", `a.x["k"]`)}, []Finding{inBlock("A", "r", "", `a.x["l"]`)}, 1, 0},
		"count is added":        {[]Finding{old}, []Finding{inBlock("A", "r", "", "a.x[0]"), inBlock("A", "r", "", "a.x[1]")}, 1, 1},
		"count is removed":      {[]Finding{inBlock("A", "r", "", "a.x[0]")}, []Finding{old}, 0, 1},
		"index 1 is lost":       {[]Finding{inBlock("A", "r", "", "a.x[1]")}, []Finding{old}, 1, 0},
		"for_each is added":     {[]Finding{old}, []Finding{inBlock("A", "r", "", `a.x["0"]`)}, 1, 0},
		"one excuses only one":  {[]Finding{old}, []Finding{old, old}, 1, 1},
		"a key comes to light":  {[]Finding{keyless("module.m.", "a.x")}, []Finding{inBlock("A", "r", "module.m.", `a.x["k\"]"]`)}, 0, 1},
		"a key goes from sight": {[]Finding{inBlock("A", "r", "module.m.", "a.x[1]")}, []Finding{keyless("module.m.", "a.x")}, 0, 1},
		"the same secret":       {[]Finding{secret("f", "s")}, []Finding{secret("f", "s")}, 0, 1},
		"another secret":        {[]Finding{secret("f", "s")}, []Finding{secret("f", "t")}, 1, 0},
		"another file":          {[]Finding{secret("f", "s")}, []Finding{secret("g", "s")}, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			got := compare(c.before, c.now)
			if len(got.added) != c.added || len(got.same) != c.same || len(got.gone) != len(c.before)-c.same {
				t.Errorf("got %d added, %d the same and %d gone", len(got.added), len(got.same), len(got.gone))
			}
		})
	}
}

func TestOfTwoLikeFindingsTheOneWithNewTextIsNew(t *testing.T) {
	old := inBlock("A", "r", "", "a.x")
	old.text = "port = 22"
	added := old
	added.text = "port = 3389"
	if got := compare([]Finding{old}, []Finding{added, old}).added; len(got) != 1 || got[0].text != added.text {
		t.Errorf("got %+v", got)
	}
}
