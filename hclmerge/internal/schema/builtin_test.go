package schema

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestPackKeepsWhatJSONDoesNotTell(t *testing.T) {
	scalar, object := Item{Kind: Argument}, Item{Kind: Argument, holdsObjects: true}
	rule := Item{Kind: Either, Body: Body{"port": scalar}}
	shapes := unpack(Set{
		{"resource", "p_a"}: {"name": scalar, "tags": object, "rule": rule, "disk": {Kind: Block, Labels: 1, Body: Body{"size": scalar, "tags": object}}},
		{"data", "p_a"}:     {"name": scalar},
	}.Pack("1.2.3"))
	want := []Body{{"tags": scalar, "rule": rule, "disk": {Kind: Block, Labels: 1, Body: Body{"tags": scalar}}}, {}, nil}
	got := []Body{shapes.Body("resource", "p_a"), shapes.Body("data", "p_a"), shapes.Body("data", "p_b")}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Item{})); diff != "" || shapes.Version != "1.2.3" {
		t.Errorf("version %s (-want +got):\n%s", shapes.Version, diff)
	}
}

func TestEveryReleaseHasShapes(t *testing.T) {
	const most = 1_000_000
	unused := map[string]bool{}
	var size int64
	files, _ := packed.ReadDir("shapes")
	for _, f := range files {
		info, _ := f.Info()
		size, unused[f.Name()] = size+info.Size(), true
	}
	for _, p := range providers() {
		for i, r := range p.releases {
			delete(unused, p.Name+"-"+r.version+".gz")
			if shapes := r.shapes(); shapes.Version != r.version || shapes.Body("provider", p.Name) == nil || len(shapes.bodies) < 2 {
				t.Errorf("%s %s has no shapes of its own", p.Name, r.version)
			}
			if i > 0 && r.major() >= p.releases[i-1].major() {
				t.Errorf("%s %s is out of order", p.Name, r.version)
			}
		}
	}
	if size > most || len(unused) > 0 {
		t.Errorf("the shapes take %d bytes, and no provider uses %v", size, unused)
	}
}

func BenchmarkFirstUse(b *testing.B) {
	for _, name := range []string{"aws", "azurerm", "google", "oci"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				loadShapes(name, BuiltIn(name).releases[0].version).Body("provider", name)
			}
		})
	}
}
