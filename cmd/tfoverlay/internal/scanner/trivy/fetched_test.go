package trivy

import "testing"

func TestWhereTrivyKeepsAModule(t *testing.T) {
	whole, _ := placeInCache("git::https://example.com/a.git?ref=v//1", "")
	entry, dir := placeInCache("git::https://example.com/a.git//modules/b?ref=v//1", "")
	if _, root := placeInCache("git::file:///a/b", ""); entry != whole || dir != "modules/b" || root != "" {
		t.Errorf("got %s and %s, with the directories %q and %q", whole, entry, dir, root)
	}
}
