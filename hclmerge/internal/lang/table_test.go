package lang

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/eval"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

type row struct {
	in   *Rule
	name string
}

// TestEveryRowHasACase fails if no case has an item that a row of the table is
// for, in an override file or in a primary that is converted. The engines plan
// every case, so that checks the row.
func TestEveryRowHasACase(t *testing.T) {
	paths, _ := filepath.Glob("../../../overlayfs/testdata/cases/*.txtar")
	hasCase := map[string]bool{} // by the path of a row, and what tells its two dialects apart
	for _, dialect := range []modfile.Dialect{modfile.Terraform, modfile.OpenTofu} {
		covered := map[row]bool{}
		for _, name := range paths {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			if _, only, ok := strings.Cut(string(archive.Comment), "\nonly: "); ok && !strings.HasPrefix(only, strings.ToLower(dialect.String())) {
				continue
			}
			for _, f := range archive.Files {
				if strings.HasPrefix(f.Name, "disk/") && (modfile.IsOverride(path.Base(f.Name)) || modfile.SyntaxOf(f.Name) == source.JSON) {
					items, _ := tree.TopLevel(&source.File{Text: f.Data, Syntax: modfile.SyntaxOf(f.Name)}, nil)
					cover(covered, Of(dialect), items)
				}
			}
		}
		listRows(hasCase, covered, Of(dialect), "")
		listRows(hasCase, covered, Dynamic, "dynamic.")
	}
	for _, name := range slices.Sorted(maps.Keys(hasCase)) {
		if !hasCase[name] {
			t.Errorf("no case in overlayfs/testdata/cases has %s", name)
		}
	}
}

func cover(covered map[row]bool, in *Rule, items []*tree.Node) {
	for _, n := range items {
		rule, id := in.Classify(n)
		covered[row{in, n.Name}] = covered[row{in, n.Name}] || id.Meta
		blocks := []*tree.Node{n}
		switch {
		case !rule.Block:
			continue
		case n.JSON():
			blocks, _ = n.Blocks(rule.Labels, nil)
		}
		for _, block := range blocks {
			inner, _ := block.Items()
			if len(block.Labels) > 0 && rule.ByLabel[block.Labels[0]] != nil {
				cover(covered, rule.ByLabel[block.Labels[0]], inner)
			} else {
				cover(covered, rule, inner)
			}
		}
	}
}

// listRows adds the rows within a rule to hasCase. A rule that several rows share
// is listed under the first.
func listRows(hasCase map[string]bool, covered map[row]bool, in *Rule, prefix string) {
	visited := row{in, ""}
	if covered[visited] {
		return
	}
	covered[visited] = true
	for _, name := range slices.Sorted(maps.Keys(in.Items)) {
		if r := in.Items[name]; r != nil {
			id := fmt.Sprintf("%s%s (ignored: %t, refused: %t)", prefix, name, r.IgnoredIf != nil, r.Refused)
			hasCase[id] = hasCase[id] || covered[row{in, name}]
			listRows(hasCase, covered, in.Items[name], prefix+name+".")
		}
	}
	for label, rule := range in.ByLabel {
		listRows(hasCase, covered, rule, prefix+label+".")
	}
}

func TestClassify(t *testing.T) {
	resource := Of(modfile.Terraform).Items["resource"]
	for text, want := range map[string]tree.Group{
		"count = 1":           tree.Meta("count"),
		"count {}":            {Name: "count"},
		"lifecycle {}":        tree.Meta("lifecycle"),
		"lifecycle = {}":      {Name: "lifecycle"},
		`dynamic "rule" {}`:   {Name: "rule"},
		`dynamic "=count" {}`: {Name: "=count"},
	} {
		nodes, _ := tree.TopLevel(&source.File{Text: []byte(text)}, nil)
		if _, got := resource.Classify(nodes[0]); got != want {
			t.Errorf("%s is in %v, want %v", text, got, want)
		}
	}
}

func TestChecksOfVersions(t *testing.T) {
	rules := Of(modfile.Terraform).Items
	settings := rules["terraform"].Items
	for _, c := range []struct {
		rule           *Rule
		valid, invalid []string
	}{
		{rules["module"].Items["version"], []string{`">= 1.2.0, < 2"`, `"~> 1.0-beta"`, `var.v`, `null`}, []string{`"1.x"`, `""`, `">= 1 < 2"`, `["1"]`}},
		{settings["required_version"], []string{`"1.2"`, `1`, `null`}, []string{`"1.x"`, `var.v`, `["1"]`}},
		{
			settings["required_providers"].Others,
			[]string{`"1.2"`, `{}`, `{ "source" = "a.example/b/c", version = "1", configuration_aliases = [c.d] }`},
			[]string{`var.v`, `{ "version" = "1.x" }`, `{ version = var.v }`, `{ "other" = 1 }`, `{ source = "a/b/c/d" }`, `{ source = "a//b" }`},
		},
	} {
		for _, text := range slices.Concat(c.valid, c.invalid) {
			n := &tree.Node{Name: "version", Mode: c.rule.Mode, Value: (&source.File{Text: []byte(text)}).All()}
			if err := c.rule.Check(new(eval.Evaluator), n); (err == nil) != slices.Contains(c.valid, text) {
				t.Errorf("%s: got %v", text, err)
			}
		}
	}
}
