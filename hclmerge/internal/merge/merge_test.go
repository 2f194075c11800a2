package merge

import (
	"bytes"
	"testing"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// The rules are tested by the cases in overlayfs. These tests are of the steps.

func indexOf(t *testing.T, override string) *Index {
	t.Helper()
	indexer := NewIndexer(reader.Config{})
	if d := indexer.Add(&source.File{Name: "override.tf", Text: []byte(override), Override: true}); d != nil {
		t.Fatal(d.Detail)
	}
	index, _ := indexer.Finish()
	return index
}

func primaryOf(index *Index, name, text string) *Primary {
	return NewPrimary(index, &source.File{Name: name, Text: []byte(text)}, source.Native, func() reader.Requirements { return nil })
}

func TestTheHomeFileTakesWhatNoOtherClaims(t *testing.T) {
	index := indexOf(t, "locals {\n  a = 1\n  b = 2\n  c = 3\n}\n")
	home := primaryOf(index, "home.tf", "locals {\n  a = 0\n}\n")
	claims := home.Claims()
	claims.Add(primaryOf(index, "other.tf", "locals { b = 0 }").Claims())
	claims.Add(primaryOf(index, "broken.tf", "locals { c = 0").Claims())
	if claims.CoverAll(index) || claims.Unmerged != "broken.tf" {
		t.Fatalf("got %+v", claims)
	}
	home.TakeUnclaimed(claims, false)
	result := home.Render(false)
	if got := string(result.Text); got != "locals {\n  a = 1\n}\n\nlocals {\n  c = 3\n}\n" || len(result.Diags) != 1 || result.Diags[0].Code != "missing-base" {
		t.Errorf("got %q, %v", got, result.Diags)
	}
}

func TestAnIndexServesManyPrimaries(t *testing.T) {
	index := indexOf(t, "variable v { type = string }\nterraform {\n  required_providers { p = {} }\n}\n")
	const text = "variable v {\n  type = number\n  default = \"01\"\n}\nterraform {}\n"
	first := primaryOf(index, "a.tf", text).Render(false)
	second := primaryOf(index, "b.tf", text).Render(false)
	if !bytes.Contains(first.Text, []byte(`default = "1"`)) || !bytes.Equal(first.Text, second.Text) {
		t.Errorf("got %q, and then %q", first.Text, second.Text)
	}
	if untouched := primaryOf(index, "c.tf", "variable w {}").Render(false); untouched.Trace != nil {
		t.Errorf("an untouched file became %q", untouched.Text)
	}
}
