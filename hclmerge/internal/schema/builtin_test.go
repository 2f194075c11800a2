package schema

import (
	"strings"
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

func TestEveryProviderHasShapes(t *testing.T) {
	const most = 300_000
	for name, p := range providers {
		if p.Shapes().Body("provider", p.Name) == nil || len(p.Shapes().bodies) < 2 {
			t.Errorf("%s has none", name)
		}
	}
	files, _ := packed.ReadDir("shapes")
	var size int64
	for _, f := range files {
		info, _ := f.Info()
		size += info.Size()
		if BuiltIn(strings.TrimSuffix(f.Name(), ".gz")) == nil {
			t.Errorf("no provider uses %s", f.Name())
		}
	}
	if size > most {
		t.Errorf("the shapes take %d bytes", size)
	}
}

func BenchmarkFirstUse(b *testing.B) {
	for _, name := range []string{"aws", "azurerm", "google", "oci"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				loadShapes(name).Body("provider", name)
			}
		})
	}
}

func TestSuit(t *testing.T) {
	for constraint, want := range map[string]bool{
		"": true, "nonsense": true, "6.1.0": true, "~> 6.50": true, ">= 4": true, "> 6.99.1, < 7": true, "< 6.2": true, "!= 6.0.0": true,
		"~> 5.0": false, "< 6": false, ">= 7": false, "5.100.0": false,
	} {
		if got := (&Shapes{Version: "6.46.0"}).Suit(constraint); got != want {
			t.Errorf("%q: got %v", constraint, got)
		}
	}
}
