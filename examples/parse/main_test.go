package main

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func TestEveryModuleThatAnEngineReadsIsRead(t *testing.T) {
	const native, inJSON = "locals {\n  a = 1\n}\n", "{\"locals\": {\n\"a\": 1}}"
	for _, c := range []struct {
		files   map[string]string
		dialect hclmerge.Dialect
		want    string
	}{
		{files: map[string]string{"main.tf": native, "override.tf": "locals { a = 2 }"}, want: "2 at override.tf:1 has 1 causes\n"},
		{files: map[string]string{"main.tf.json": inJSON, ".#main.tf": "{"}, want: "1 at main.tf.json:2 has 0 causes\n"},
		{files: map[string]string{"main.tofu": native}, want: "1 at main.tofu:2 has 0 causes\n"},
		{files: map[string]string{"main.tofu.json": inJSON}, want: "1 at main.tofu.json:2 has 0 causes\n"},
		{files: map[string]string{"main.tf": native, "main.tofu": native}, want: "1 at main.tf:2 has 0 causes\n"},
		{files: map[string]string{"main.tf": native, "main.tofu": native}, dialect: hclmerge.OpenTofu, want: "1 at main.tofu:2 has 0 causes\n"},
		{files: map[string]string{"main.tf.json": "{"}, want: "error"},
		{files: map[string]string{"main.tofu": "{"}, want: "error"},
	} {
		fsys := fstest.MapFS{}
		for name, text := range c.files {
			fsys[name] = &fstest.MapFile{Data: []byte(text)}
		}
		var out strings.Builder
		if err := printArguments(&out, fsys, overlayfs.WithDialect(c.dialect)); err != nil {
			out.WriteString("error")
		}
		if out.String() != c.want {
			t.Errorf("%v gives %q, want %q", c.files, &out, c.want)
		}
	}
}
