package overlayfs_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func TestSources(t *testing.T) {
	files := map[string]string{
		"d/README.md":               "text",
		"d/m.tf":                    local("a", "base"),
		"d/untouched.tf":            local("u", "base"),
		"d/cdk.tf.json":             `{"locals": {"j": 0}}`,
		"d/plain.tf.json":           `{"locals": {"p": 0}}`,
		"d/z_override.tf":           local("a", "last"),
		"d/a_override.tf":           local("a", "first"),
		"d/b_override.tf":           local("j", "over"),
		"d/only/override.tf":        "provider \"p\" {}\n",
		"d/only/a_override.tf.json": `{"provider": {"q": {}}}`,
	}
	t.Chdir(filepath.Join(onDisk(t, files), "d"))
	for _, c := range []struct {
		native     bool
		name, want string // want is empty if the view lacks the name
	}{
		{false, "README.md", "README.md"},
		{false, "untouched.tf", "untouched.tf"},
		{false, "m.tf", "m.tf a_override.tf z_override.tf"},
		{false, "cdk.tf.json", "cdk.tf.json b_override.tf"},
		{false, "only", "only"},
		{false, "only/main.tf", "only/a_override.tf.json only/override.tf"},
		{true, "cdk.tf.json.tf", "cdk.tf.json b_override.tf"},
		{true, "plain.tf.json.tf", "plain.tf.json"},
		{true, "cdk.tf.json", ""},
		{false, "cdk.tf.json.tf", ""},
		{false, "a_override.tf", ""},
		{false, "missing.tf", ""},
		{false, "missing/main.tf", ""},
		{false, "missing.txt", ""},
	} {
		var opts []overlayfs.Option
		if c.native {
			opts = append(opts, overlayfs.WithNative())
		}
		fsys, err := overlayfs.New(mapFS(files), opts...).Sub("d")
		must(t, err)
		sub, _ := fsys.(*overlayfs.FS)
		for name, sources := range map[string]func(string) ([]string, error){
			c.name: sub.Sources, "./" + c.name: overlayfs.NewAfero(afero.NewOsFs(), opts...).Sources,
		} {
			got, err := sources(name)
			if filepath.ToSlash(strings.Join(got, " ")) != c.want || c.want != "" && err != nil {
				t.Errorf("%s is made from %q, %v; want %q", name, got, err, c.want)
			}
			if pathErr := new(fs.PathError); c.want == "" && (!errors.As(err, &pathErr) || pathErr.Path != name || !errors.Is(err, fs.ErrNotExist)) {
				t.Errorf("the view lacks %s, but the error is %#v", name, err)
			}
		}
	}
}
