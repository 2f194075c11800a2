package sarif

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func TestMap(t *testing.T) {
	m := Mapper{
		View: overlayfs.New(fstest.MapFS{
			"env/main.tf":                          {Data: []byte("locals {\n  a = 1\n  b = 1\n}\n")},
			"env/#x y_override.tf":                 {Data: []byte("\n\nlocals {\n    a = [\n  2]\n}\n")},
			"env/new/é_override.tf":                {},
			"env/.terraform/modules/m/main.tf":     {Data: []byte("locals {\n  a = 1\n}\n")},
			"env/.terraform/modules/m/override.tf": {Data: []byte("locals { a = 2 }")},
		}),
		Root: filepath.FromSlash("/home/my repo"), Copy: filepath.FromSlash("/tmp/tfoverlay-1/my repo"), Dir: "env",
	}
	const override = `%23x%20y_override.tf`
	for _, c := range []struct{ why, in, want string }{
		{
			"all else survives, in order, with the text of its numbers and strings",
			`{"z":1.50,"a":12345678901234567890,"z":"<\u00e4>","x":[null,{}]}`,
			`{"z":1.50,"a":12345678901234567890,"z":"<\u00e4>","x":[null,{}]}`,
		},
		{
			"a relative path and columns",
			`{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":2,"startColumn":7,"endLine":3,"endColumn":5,"snippet":{}}}`,
			`{"artifactLocation":{"uri":"` + override + `"},"region":{"startLine":4,"startColumn":9,"endLine":5,"endColumn":5,"snippet":{}}}`,
		},
		{
			"kept text only moves",
			`{"artifactLocation":{"uri":"../../../tmp/tfoverlay-1/my repo/env/main.tf"},"region":{"startLine":4}}`,
			`{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":3}}`,
		},
		{
			"a path whose parents the tool has dropped",
			`{"artifactLocation":{"uri":"tmp/tfoverlay-1/my%20repo/env/main.tf"},"region":{"startLine":2}}`,
			`{"artifactLocation":{"uri":"` + override + `"},"region":{"startLine":4}}`,
		},
		{
			"an absolute URI, offsets, and a context that is in another file",
			`{"artifactLocation":{"uri":"file:///tmp/tfoverlay-1/my%20repo/env/main.tf"},"region":{"byteOffset":11,"byteLength":1},"contextRegion":{"startLine":1}}`,
			`{"artifactLocation":{"uri":"file:///home/my%20repo/env/` + override + `"},"region":{"byteOffset":15,"byteLength":1}}`,
		},
		{
			"an artifact by index, under a base",
			`{"originalUriBaseIds":{"B":{"uri":"file:///tmp/tfoverlay-1/my%20repo/"}},"artifacts":[{"location":{"uri":"env/main.tf","uriBaseId":"B"}}],` +
				`"l":{"artifactLocation":{"index":0},"region":{"startLine":2}}}`,
			`{"originalUriBaseIds":{"B":{"uri":"file:///home/my%20repo/"}},"artifacts":[{"location":{"uri":"env/main.tf","uriBaseId":"B"}}],` +
				`"l":{"artifactLocation":{"uri":"env/` + override + `","uriBaseId":"B"},"region":{"startLine":4}}}`,
		},
		{
			"an installed module, with its source before its path and the path as the message",
			`{"physicalLocation":{"artifactLocation":{"uri":"acme/m/aws/.terraform/modules/m/main.tf"},"region":{"startLine":2}},` +
				`"message":{"text":"acme/m/aws/.terraform/modules/m/main.tf"}}`,
			`{"physicalLocation":{"artifactLocation":{"uri":"acme/m/aws/.terraform/modules/m/override.tf"},"region":{"startLine":1}},` +
				`"message":{"text":"acme/m/aws/.terraform/modules/m/override.tf"}}`,
		},
		{
			"a base that is the file itself",
			`{"originalUriBaseIds":{"B":{"uri":"file:///tmp/tfoverlay-1/my repo/env/main.tf/"}},"l":{"artifactLocation":{"uri":"main.tf","uriBaseId":"B"},"region":{"startLine":4}}}`,
			`{"originalUriBaseIds":{"B":{"uri":"file:///home/my repo/env/main.tf/"}},"l":{"artifactLocation":{"uri":"main.tf","uriBaseId":"B"},"region":{"startLine":3}}}`,
		},
		{
			"all of a file that only the view has, from a tool that does not escape",
			`{"tool":{"driver":{"name":"tflint"}},"l":{"artifactLocation":{"uri":"new/main.tf"}}}`,
			`{"tool":{"driver":{"name":"tflint"}},"l":{"artifactLocation":{"uri":"new/é_override.tf"}}}`,
		},
		{
			"a file or a line that the view does not have",
			`{"a":{"artifactLocation":{"uri":"/etc/main.tf"},"region":{"startLine":2}},"b":{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":99}}}`,
			`{"a":{"artifactLocation":{"uri":"/etc/main.tf"},"region":{"startLine":2}},"b":{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":99}}}`,
		},
		{
			"paths in messages and keys",
			`{"/tmp/tfoverlay-1/my repo/env":"see ../../../tmp/tfoverlay-1/my repo/modules/a.tf and \"/tmp/tfoverlay-1/my repo\""}`,
			`{"/home/my repo/env":"see ../modules/a.tf and \"/home/my repo\""}`,
		},
	} {
		mapped, err := m.Map([]byte(`{"runs":[` + c.in + `]}`))
		var got bytes.Buffer
		if err == nil {
			err = json.Compact(&got, mapped)
		}
		if want := `{"runs":[` + c.want + `]}`; err != nil || got.String() != want {
			t.Errorf("%s: %v\n got %s\nwant %s", c.why, err, &got, want)
		}
	}
	for _, other := range []string{"", "text", "[]", `{"runs": 1}`, `{"runs": []} {}`} {
		if _, err := m.Map([]byte(other)); err == nil {
			t.Errorf("%q passes for SARIF", other)
		}
	}
}
