package overlayfs_test

import (
	"bytes"
	"flag"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"pgregory.net/rapid"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// TestMain seeds the property tests. To explore, pass -rapid.seed=0.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func merge(files map[string][]byte) map[string][]byte {
	view, _ := hclmerge.Merge(files, hclmerge.Options{})
	return view
}

func same[T map[string]string | map[string][]byte](t *rapid.T, want, got T) {
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func TestViewParsesAndHasTheLastValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawModule(t)
		same(t, m.want(t), valuesOf(t, merge(m.write(t))))
	})
}

// The view is a fixed point of the overrides that made it.
func TestOverridingTheViewAgainChangesNoValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := drawModule(t).write(t)
		view := merge(files)
		maps.DeleteFunc(files, func(name string, _ []byte) bool { return !hclmerge.IsOverride(name) })
		maps.Copy(files, view)
		again, diags := hclmerge.Merge(files, hclmerge.Options{})
		check(t, slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool { return hclmerge.CodeOf(d) == hclmerge.CodeWaiverWidened })) // The orphans have bases now.
		same(t, valuesOf(t, view), valuesOf(t, again))
	})
}

func TestEmptyOverrideChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawModule(t)
		m["a_override"], m["override"] = nil, []block{{name: "r1"}, {name: "r2"}, {}}
		files := m.write(t)
		view := merge(files)
		maps.DeleteFunc(files, func(name string, _ []byte) bool { return strings.Contains(name, "override") })
		same(t, files, view)
	})
}

func TestOverrideSyntaxChangesNoValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawModule(t)
		override := m["override"]
		delete(m, "override")
		native := m.write(t)
		json := maps.Clone(native)
		native["override.tf"], json["override.tf.json"] = writeNative(t, override), writeJSON(t, override)
		same(t, valuesOf(t, merge(native)), valuesOf(t, merge(json)))
	})
}

func TestLayoutChangesNoValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawModule(t)
		same(t, valuesOf(t, merge(m.write(t))), valuesOf(t, merge(m.write(t))))
	})
}

func TestNativeViewHasTheSameValuesHoweverItIsSpelled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawModule(t)
		view, _ := hclmerge.Merge(m.write(t), hclmerge.Options{Native: true})
		for name := range view {
			if !strings.HasSuffix(name, ".tf") {
				t.Fatalf("the view has %s", name)
			}
		}
		same(t, m.want(t), valuesOf(t, view))
	})
}

func TestOpensInAnyOrderAgreeWithMerge(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := drawModule(t).write(t)
		opts := hclmerge.Options{Native: rapid.Bool().Draw(t, "native")}
		want, wantDiags := hclmerge.Merge(files, opts)
		view, got := overlayfs.New(mapFS(files), func(o *hclmerge.Options) { *o = opts }), map[string][]byte{}
		for _, name := range rapid.Permutation(slices.Sorted(maps.Keys(want))).Draw(t, "order") {
			var err error
			if got[name], err = fs.ReadFile(view, name); err != nil {
				t.Fatal(err)
			}
		}
		same(t, want, got)
		if diff := cmp.Diff(wantDiags, view.Diagnostics(".")); diff != "" {
			t.Fatalf("(-Merge +view):\n%s", diff)
		}
	})
}

// In native syntax all but line ends and a few headers is verbatim, so every
// other token must be found at its origin.
func TestVerbatimTextIsAtItsOrigin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, files := drawModule(t), map[string][]byte{}
		for _, stem := range slices.Sorted(maps.Keys(m)) {
			files[stem+".tf"] = writeNative(t, m[stem])
		}
		view := overlayfs.New(mapFS(files))
		for name, text := range merge(files) {
			tokens, _ := hclsyntax.LexConfig(text, name, hcl.InitialPos)
			for _, token := range tokens {
				if token.Type != hclsyntax.TokenIdent && token.Type != hclsyntax.TokenNumberLit && token.Type != hclsyntax.TokenQuotedLit ||
					string(token.Bytes) == "locals" {
					continue
				}
				origin, err := view.Origin(token.Range)
				if err != nil || !bytes.Equal(origin.SliceBytes(files[origin.Filename]), token.Bytes) {
					t.Fatalf("%q at %v leads to %v, %v\n%s", token.Bytes, token.Range, origin, err, text)
				}
				disk, _ := hclsyntax.LexConfig(files[origin.Filename], origin.Filename, hcl.InitialPos)
				if origin != token.Range && !slices.ContainsFunc(disk, func(d hclsyntax.Token) bool { return d.Range == origin }) {
					t.Fatalf("hcl has no token at %#v", origin)
				}
			}
		}
	})
}
