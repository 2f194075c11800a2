package overlayfs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/spf13/afero"
	"pgregory.net/rapid"

	"github.com/tfoverlay/tfoverlay/fstest_util"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// explained returns a line for each change: its address, what is used, and after
// "over" what is not. It marks the text that is ignored, and a sensitive change.
func explained(changes []hclmerge.Change) (text string) {
	places := func(ranges, ignored []hcl.Range) (list string) {
		for _, r := range ranges {
			list += fmt.Sprintf(" %s:%d", r.Filename, r.Start.Line)
			if slices.Contains(ignored, r) {
				list += "(ignored)"
			}
		}
		return list
	}
	for _, c := range changes {
		text += c.Address + places(c.Used, c.Ignored)
		if len(c.Unused) > 0 {
			text += " over" + places(c.Unused, c.Ignored)
		}
		if c.Sensitive {
			text += " (sensitive)"
		}
		text += "\n"
	}
	return text
}

func TestExplainAgreesWithTheView(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawModule(t)
		set := map[string]bool{}
		for _, b := range slices.Concat(m["a_override"], m["override"]) {
			prefix := map[bool]string{true: "local.", false: "t." + b.name + "."}[b.name == ""]
			for name := range b.values {
				set[prefix+name] = true
			}
			if len(b.rules) > 0 {
				set[prefix+"rule"] = true
			}
		}
		view := overlayfs.New(mapFS(m.write(t)), overlayfs.WithNative())
		changes := view.Explain(".")
		var addresses []string
		for _, c := range changes {
			addresses = append(addresses, c.Address)
		}
		if diff := cmp.Diff(slices.Sorted(maps.Keys(set)), addresses); diff != "" {
			t.Fatalf("(-set +explained):\n%s", diff)
		}
		origins := originsOfItems(t, view)
		for _, c := range changes {
			isIn := func(ranges []hcl.Range) func(hcl.Range) bool {
				return func(origin hcl.Range) bool {
					return slices.ContainsFunc(ranges, func(r hcl.Range) bool { return r.Filename == origin.Filename && r.ContainsOffset(origin.Start.Byte) })
				}
			}
			own := origins[c.Address]
			if len(own) == 0 || slices.ContainsFunc(own, isIn(c.Unused)) || len(slices.DeleteFunc(slices.Clone(own), isIn(c.Used))) > 0 {
				t.Fatalf("the view has %s from %v, but: %s", c.Address, own, explained([]hclmerge.Change{c}))
			}
		}
	})
}

// originsOfItems returns, by address, the origins of the names and values in a
// native view.
func originsOfItems(t *rapid.T, view *overlayfs.FS) map[string][]hcl.Range {
	origins := map[string][]hcl.Range{}
	var add func(address string, body *hclsyntax.Body, top bool)
	add = func(address string, body *hclsyntax.Body, top bool) {
		for name, a := range body.Attributes {
			for _, r := range []hcl.Range{a.NameRange, a.Expr.Range()} {
				origin, err := view.Origin(r)
				if err != nil {
					t.Fatal(err)
				}
				key := map[bool]string{true: address + "." + name, false: address}[top]
				origins[key] = append(origins[key], origin)
			}
		}
		for _, b := range body.Blocks {
			add(address+"."+b.Type, b.Body, false)
		}
	}
	entries, _ := view.ReadDir(".")
	for _, e := range entries {
		text, _ := view.ReadFile(e.Name())
		f, diags := hclsyntax.ParseConfig(text, e.Name(), hcl.InitialPos)
		check(t, diags)
		body, _ := f.Body.(*hclsyntax.Body)
		for _, b := range body.Blocks {
			add(map[bool]string{true: "local", false: strings.Join(b.Labels, ".")}[b.Type == "locals"], b.Body, true)
		}
	}
	return origins
}

func TestSubSharesTheMerge(t *testing.T) {
	files := map[string]string{"x/y/main.tf": local("a", "base"), "x/y/override.tf": local("a", "over") + "moved {}\nterraform {\n  provider_meta p {}\n}\n"}
	spy := &spyFS{base: mapFS(files)}
	view := overlayfs.New(spy)
	_, err := view.ReadFile("x/y/main.tf")
	must(t, err)
	spy.take()
	fsys, err := view.Sub("x")
	must(t, err)
	sub, _ := fsys.(*overlayfs.FS)
	for _, name := range []string{"y/main.tf", "./y/main.tf", "/y/main.tf", "y/../y//main.tf"} {
		if origin, err := sub.Origin(hcl.Range{Filename: name, Start: hcl.Pos{Line: 2}}); err != nil || origin.Filename != "y/override.tf" {
			t.Errorf("%s leads to %v, %v", name, origin, err)
		}
	}
	if opened := spy.take(); len(opened) > 0 || sub.String() == view.String() {
		t.Errorf("it opened %q, and is called %s", opened, sub)
	}
	if _, err := sub.Origin(hcl.Range{Filename: "../x/y/main.tf"}); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("a path that leaves it gives %v", err)
	}
	wantCodes(t, sub.Diagnostics("."), "y/override.tf not-overridable", "y/override.tf no-effect")
	base, _ := fs.Sub(mapFS(files), "x")
	must(t, fstest_util.TestView(sub, base))

	t.Chdir(filepath.Join(onDisk(t, files), "x"))
	for _, changes := range [][]hclmerge.Change{sub.Explain("."), overlayfs.NewAfero(afero.NewOsFs()).Explain("./y/")} {
		if got := filepath.ToSlash(explained(changes)); got != "local.a y/override.tf:2 over y/main.tf:2\nterraform.provider_meta over y/override.tf:6(ignored)\n" || changes[0].Dir != "y" {
			t.Errorf("got %s", got)
		}
	}
}
