package modules

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

func TestReadManifest(t *testing.T) {
	read := func(text string) ([]Installed, error) {
		return ReadManifest(fstest.MapFS{Manifest: {Data: []byte(text)}}, Manifest)
	}
	got, err := read(`{"Modules": [{"Key": "", "Source": "", "Dir": "."},
		{"Key": "a.b", "Source": "x/y/aws", "Version": "1.2.3", "Dir": ".terraform/modules/a.b", "Newer": true}]}`)
	if want := []Installed{{"a.b", "x/y/aws", "1.2.3", ".terraform/modules/a.b"}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for text, isValid := range map[string]bool{"": true, "{}": true, "{": false, "[]": false, `{"Modules": [{"Key": "a", "Dir": 1}]}`: false} {
		if got, err := read(text); got != nil || errors.Is(err, ErrMalformed) == isValid {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

// A mapTree has one file in each module, which is main.tf.
type mapTree fstest.MapFS

func (t mapTree) Calls(dir string) []hclmerge.Call {
	text, _ := fs.ReadFile(fstest.MapFS(t), path.Join(dir, "main.tf"))
	return hclmerge.Calls("main.tf", text)
}

func (t mapTree) Installed(root string) []Installed {
	installed, _ := ReadManifest(fstest.MapFS(t), path.Join(root, names.DataDir, Manifest))
	return installed
}

func (t mapTree) Name(dir string) string {
	if t[path.Join(dir, "main.tf")] == nil {
		return ""
	}
	return dir
}

func TestFollow(t *testing.T) {
	tree := mapTree{
		"a/main.tf":   {Data: []byte(`module lib { source = "..\\lib" }` + "\nmodule gone { source = \"./gone\" }")},
		"lib/main.tf": {Data: []byte("module far { source = \"x/y/aws\" }\nmodule loop { source = \"../a\" }")},
		"a/.terraform/modules/modules.json": {Data: []byte(
			`{"Modules": [{"Key": "lib", "Dir": "../lib"}, {"Key": "lib.far", "Dir": ".terraform/modules/far"}, {"Key": "old", "Dir": "."}]}`)},
		"a/.terraform/modules/far/main.tf": {},
	}
	var got []string
	for _, c := range Follow(tree, []string{"a"}) {
		got = append(got, fmt.Sprintf("%s %s > %s (%s)", c.From, c.Name, c.To, c.Installed.Key))
	}
	want := []string{"a lib > lib (lib)", "a gone >  ()", "lib far > a/.terraform/modules/far (lib.far)", "lib loop > a ()"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
