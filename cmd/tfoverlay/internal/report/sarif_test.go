package report_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func TestSARIF(t *testing.T) {
	m, _ := newMapper(t)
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
			`{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":4}}`,
			`{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":3}}`,
		},
		{
			"a path whose first slash the tool has dropped",
			`{"artifactLocation":{"uri":"scratch/tfoverlay-1/my%20repo/env/main.tf"},"region":{"startLine":2}}`,
			`{"artifactLocation":{"uri":"~home/my%20repo/env/` + override + `"},"region":{"startLine":4}}`,
		},
		{
			"an absolute URI, offsets, and a context that is in another file",
			`{"artifactLocation":{"uri":"file:///scratch/tfoverlay-1/my%20repo/env/main.tf"},"region":{"byteOffset":11,"byteLength":1},"contextRegion":{"startLine":1}}`,
			`{"artifactLocation":{"uri":"file:///home/my%20repo/env/` + override + `"},"region":{"byteOffset":15,"byteLength":1}}`,
		},
		{
			"an artifact by index, under a base",
			`{"originalUriBaseIds":{"B":{"uri":"file:///scratch/tfoverlay-1/my%20repo/"}},"artifacts":[{"location":{"uri":"env/main.tf","uriBaseId":"B"}}],` +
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
			`{"originalUriBaseIds":{"B":{"uri":"file:///scratch/tfoverlay-1/my repo/env/main.tf/"}},"l":{"artifactLocation":{"uri":"main.tf","uriBaseId":"B"},"region":{"startLine":4}}}`,
			`{"originalUriBaseIds":{"B":{"uri":"file:///home/my repo/env/main.tf/"}},"l":{"artifactLocation":{"uri":"main.tf","uriBaseId":"B"},"region":{"startLine":3}}}`,
		},
		{
			"all of a file that only the view has, from a tool that does not escape",
			`{"tool":{"driver":{"name":"tflint"}},"l":{"physicalLocation":{"artifactLocation":{"uri":"new/main.tf"}}}}`,
			`{"tool":{"driver":{"name":"tflint"}},"l":{"physicalLocation":{"artifactLocation":{"uri":"new/é_override.tf"}}}}`,
		},
		{
			"a file or a line that the view does not have",
			`{"a":{"artifactLocation":{"uri":"/etc/main.tf"},"region":{"startLine":2}},"b":{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":99}}}`,
			`{"a":{"artifactLocation":{"uri":"/etc/main.tf"},"region":{"startLine":2}},"b":{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":99}}}`,
		},
		{
			"a region that ends at column 1 ends before that line",
			`{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":1,"startColumn":1,"endLine":2,"endColumn":1}}`,
			`{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":1,"startColumn":1,"endLine":2,"endColumn":1}}`,
		},
		{
			"but not to Trivy, whose message has the path too",
			`{"tool":{"driver":{"name":"Trivy"}},"results":[{"message":{"text":"Artifact: main.tf\nType"},"locations":[` +
				`{"physicalLocation":{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":2,"startColumn":1,"endLine":3,"endColumn":1}}}]}]}`,
			`{"tool":{"driver":{"name":"Trivy"}},"results":[{"message":{"text":"Artifact: #x y_override.tf\nType"},"locations":[` +
				`{"physicalLocation":{"artifactLocation":{"uri":"` + override + `"},"region":{"startLine":4,"startColumn":1,"endLine":5,"endColumn":1}}}]}]}`,
		},
		{
			"offsets in characters",
			`{"artifactLocation":{"uri":"u/main.tf"},"region":{"charOffset":19,"charLength":3}}`,
			`{"artifactLocation":{"uri":"u/override.tf"},"region":{"charOffset":21,"charLength":3}}`,
		},
		{
			"a fix and an attachment, whose parts come from two files",
			`{"results":[{"fixes":[{"artifactChanges":[{"artifactLocation":{"uri":"main.tf"},"replacements":[{"deletedRegion":{"startLine":2}},{"deletedRegion":{"startLine":4}}]}]}],` +
				`"attachments":[{"artifactLocation":{"uri":"main.tf"},"regions":[{"startLine":4}]}]}]}`,
			`{"results":[{"fixes":[{"artifactChanges":[{"artifactLocation":{"uri":"` + override + `"},"replacements":[{"deletedRegion":{"startLine":4}}]},` +
				`{"artifactLocation":{"uri":"main.tf"},"replacements":[{"deletedRegion":{"startLine":3}}]}]}],` +
				`"attachments":[{"artifactLocation":{"uri":"main.tf"},"regions":[{"startLine":3}]}]}]}`,
		},
		{
			"annotations, of which one is in another file",
			`{"results":[{"locations":[{"physicalLocation":{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":1}},"annotations":[{"startLine":4},{"startLine":2}]}]}]}`,
			`{"results":[{"locations":[{"physicalLocation":{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":1}},"annotations":[{"startLine":3}]}],` +
				`"relatedLocations":[{"physicalLocation":{"artifactLocation":{"uri":"` + override + `"},"region":{"startLine":4}}}]}]}`,
		},
		{
			"a snippet stays only if the lines on disk are the same",
			`{"a":{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":4,"snippet":{"text":"b"}}},"b":{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":1,"endLine":5,"snippet":{"text":"a"}}}}`,
			`{"a":{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":3,"snippet":{"text":"b"}}},"b":{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":1,"endLine":4}}}`,
		},
		{
			"paths in messages and keys",
			`{"/scratch/tfoverlay-1/my repo/env":"see \"/scratch/tfoverlay-1/my repo\""}`,
			`{"/home/my repo/env":"see \"/home/my repo\""}`,
		},
	} {
		if !strings.Contains(c.in, `"l":`) && !strings.Contains(c.in, `"results":`) {
			c.in, c.want = `{"results":[`+c.in+`]}`, `{"results":[`+c.want+`]}`
		}
		var got bytes.Buffer
		err := json.Compact(&got, []byte(mapAll(m, localise(m, `{"runs":[`+c.in+`]}`))))
		if want := localise(m, `{"runs":[`+c.want+`]}`); err != nil || got.String() != want {
			t.Errorf("%s: %v\n got %s\nwant %s", c.why, err, &got, want)
		}
	}
}
