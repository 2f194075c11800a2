package report_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner/known"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// newMapper returns a mapper for a tool that ran in env, and its locator. In the
// view of main.tf, lines 2 and 3 are lines 4 and 5 of the override, and line 4 is
// line 3 on disk.
func newMapper(tb testing.TB) (*report.Mapper, *locate.Locator) {
	tb.Helper()
	if runtime.GOOS == "windows" {
		tb.Skip("the names need a Unix file system")
	}
	const main = "locals {\n  a = 1\n  b = 1\n}\n"
	root := filepath.Join(tb.TempDir(), "my repo")
	err := os.CopyFS(root, fstest.MapFS{
		"env/main.tf":                          {Data: []byte(main)},
		"env/#x y_override.tf":                 {Data: []byte("\n\nlocals {\n    a = [\n  2]\n}\n")},
		"env/cdk.tf.json":                      {Data: []byte("\n\n\n\n\n{\"locals\": {\n\"c\": 1}}")},
		"env/v/main.tf":                        {Data: []byte("variable \"a\" {}\noutput \"o\" {\n  value = var.a\n}\n")},
		"env/v/a](b_override.tf":               {Data: []byte("variable \"a\" {\n  default = \"hunter2\"\n}\n")},
		"env/new/é_override.tf":                {},
		"env/u/main.tf":                        {Data: []byte("# é\nlocals {\n  a = 1\n}\n")},
		"env/u/override.tf":                    {Data: []byte("# ééé\nlocals {\n  a = \"é\"\n}\n")},
		`env/a&b "c"/main.tf`:                  {Data: []byte(main)},
		`env/a&b "c"/"&_override.tf`:           {Data: []byte("locals { a = 2 }")},
		"env/c,d/main.tf":                      {Data: []byte("locals {\n  a = 1\n  # main.tf:2\n}\n")},
		"env/c,d/1,%_override.tf":              {Data: []byte("locals { a = 2 }")},
		"env/p%20q r/main.tf":                  {Data: []byte(main)},
		"env/p%20q r/override.tf":              {Data: []byte("locals { a = 2 }")},
		"env/.terraform/modules/m/main.tf":     {Data: []byte("locals {\n  a = 1\n}\n")},
		"env/.terraform/modules/m/override.tf": {Data: []byte("locals { a = 2 }")},
	})
	if err != nil {
		tb.Fatal(err)
	}
	p, err := plan.NewExport(plan.Source{Root: root, Disk: os.DirFS(root), Options: hclmerge.Options{Native: true}})
	if err != nil {
		tb.Fatal(err)
	}
	l := &locate.Locator{Plan: p, Copy: "/scratch/tfoverlay-1/my repo", Dir: "env", Trees: []string{"env"}}
	return &report.Mapper{Resolver: l, Scanners: known.Scanners, Mode: report.NoCauses}, l
}

// mapAll returns a whole report, mapped.
func mapAll(m *report.Mapper, text string) string {
	var out strings.Builder
	_ = m.Copy(&out, strings.NewReader(text)) // Neither side can fail.
	return out.String()
}

// localise puts the real root in the place of /home.
func localise(m *report.Mapper, text string) string {
	home := filepath.Dir(m.Resolver.(*locate.Locator).Plan.Root)
	return strings.NewReplacer("/home/", home+"/", "~home/", home[1:]+"/").Replace(text)
}

var reports = []struct{ why, in, want, warning string }{
	{
		why:  "text",
		in:   " main.tf:4\n via main.tf:2-3 (x)\non main.tf line 2:\nmain.tf:2:3: x\nmain.tf:2,3-3,5: x\n\tFile: /cdk.tf.json.tf: 1-3\nother/main.tf:2 main.tfvars:2\n",
		want: " main.tf:3\n via #x y_override.tf:4-5 (x)\non #x y_override.tf line 4:\n#x y_override.tf:4:5: x\n#x y_override.tf:4,5-5,5: x\n\tFile: /cdk.tf.json: 6-7\nother/main.tf:2 main.tfvars:2\n",
	},
	{
		why:  "colour, odd names, a table and the copy's path",
		in:   "\x1b[34mmain.tf\x1b[0m\x1b[2m:\x1b[0m\x1b[34m2\x1b[0m\x1b[34m-3\x1b[0m\nin a&b \"c\"/main.tf:2\n│ cdk.tf.json.tf │\n/scratch/tfoverlay-1/my repo/env/main.tf:4",
		want: "\x1b[34m#x y_override.tf\x1b[0m\x1b[2m:\x1b[0m\x1b[34m4\x1b[0m\x1b[34m-5\x1b[0m\nin a&b \"c\"/\"&_override.tf:1\n│ cdk.tf.json    │\n/home/my repo/env/main.tf:3",
	},
	{
		why:  "paths that climb, after text that is no directory",
		in:   " ../env/u/main.tf:3\n\tFile: /../u/main.tf:3\n\tFile: /v/../u/main.tf:3\n\tFile: /.terraform/modules/m/main.tf:2\n",
		want: " ../env/u/override.tf:3\n\tFile: /../u/main.tf:3\n\tFile: /v/../u/override.tf:3\n\tFile: /.terraform/modules/m/override.tf:1\n",
	},
	{
		why:  "a related location, whose line on disk must not be mapped again",
		in:   `{"runs":[{"results":[{"relatedLocations":[{"physicalLocation":{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":4}}}]}]}]}`,
		want: `{"runs":[{"results":[{"relatedLocations":[{"physicalLocation":{"artifactLocation":{"uri":"main.tf"},"region":{"startLine":3}}}]}]}]}`,
	},
	{
		why:  "GitHub's annotations",
		in:   "::error file=u/main.tf,line=3::a\n::error file=main.tf,line=2,endLine=3::b\n",
		want: "::error file=u/override.tf,line=3::a\n::error file=#x y_override.tf,line=4,endLine=5::b\n",
	},
	{
		why:  "an annotation with its properties in any order, and a name that needs escapes",
		in:   "::warning title=a%2Cb,endLine=3,file=main.tf,col=3,line=2,endColumn=5::c\n::error file=c%2Cd/main.tf,line=2::e\n",
		want: "::warning title=a%2Cb,endLine=5,file=#x y_override.tf,col=5,line=4,endColumn=5::c\n::error file=c%2Cd/1%2C%25_override.tf,line=1::e\n",
	},
	{
		why:  "an excerpt that mentions a place, and lists whose items start with a number",
		in:   " c,d/main.tf:3\n   3 [ # main.tf:2\n   4: main.tf:4\nfound:\n  1: main.tf:4\n  2 | main.tf:2\n",
		want: " c,d/main.tf:3\n   3 [ # main.tf:2\n   4: main.tf:3\nfound:\n  1: main.tf:3\n  2 | #x y_override.tf:4\n",
	},
	{
		why:  "Trivy's SARIF, which spells a space and %20 alike",
		in:   `{"runs":[{"results":[{"locations":[{"physicalLocation":{"artifactLocation":{"uri":"p%20q%20r/main.tf"},"region":{"startLine":2}}}]}]}]}`,
		want: `{"runs":[{"results":[{"locations":[{"physicalLocation":{"artifactLocation":{"uri":"p%20q%20r/override.tf"},"region":{"startLine":1}}}]}]}]}`,
	},
	{
		why:  "Trivy's excerpt",
		in:   " main.tf:1-5\n   via u/main.tf:2 (m)\n────\n   1 ┌ locals {\n   2 │   a = [\n  ..\n   5 └ }\n────\n\ntext\n   5 │ x\n",
		want: " main.tf:1-4\n   via u/main.tf:2 (m)\n────\n   1 ┌ locals {\n   4 │   a = [  # from #x y_override.tf\n  ..\n   4 └ }\n────\n\ntext\n   5 │ x\n",
	},
	{
		why:  "Checkov's excerpt, and an engine's",
		in:   "\tFile: /main.tf:1-5\n\tGuide: x\n\n\t\t4  |   b = 1\n│   on main.tf line 2:\n│    2:   a = [\n",
		want: "\tFile: /main.tf:1-4\n\tGuide: x\n\n\t\t3  |   b = 1\n│   on #x y_override.tf line 4:\n│    4:   a = [\n",
	},
	{
		why:  "a plan, whose main.tf Trivy made up",
		in:   "main.tf (terraformplan-json)\n main.tf:4\nmain.tf (terraform)\n main.tf:4\n" + `{"SchemaVersion":2,"ArtifactName":".","Results":[{"Target":"main.tf","Type":"terraformplan-json","Secrets":[{"StartLine":2}]}]}`,
		want: "main.tf (terraformplan-json)\n main.tf:4\nmain.tf (terraform)\n main.tf:3\n" + `{"SchemaVersion":2,"ArtifactName":".","Results":[{"Target":"main.tf","Type":"terraformplan-json","Secrets":[{"StartLine":2}]}]}`,
	},
	{
		why:  "Trivy's excerpt in JSON",
		in:   `{"SchemaVersion":2,"ArtifactName":".","Results":[{"Target":"main.tf","Secrets":[{"StartLine":4,"Code":{"Lines":[{"Number":3,"Annotation":""},{"Number":4}]}}]}]}`,
		want: `{"SchemaVersion":2,"ArtifactName":".","Results":[{"Target":"main.tf","Secrets":[{"StartLine":3,"Code":{"Lines":[{"Number":5,"Annotation":"from #x y_override.tf"},{"Number":3}]}}]}]}`,
	},
	{
		why:  "terraform validate",
		in:   `{"valid":false,"diagnostics":[{"range":{"filename":"main.tf","start":{"line":2,"column":3,"byte":11},"end":{"line":2,"column":4,"byte":12}},"snippet":{"start_line":2}}]}`,
		want: `{"valid":false,"diagnostics":[{"range":{"filename":"#x y_override.tf","start":{"line":4,"column":5,"byte":15},"end":{"line":4,"column":6,"byte":16}},"snippet":{"start_line":4}}]}`,
	},
	{
		why:  "a finding of Checkov's in a plan, with the lines of the module",
		in:   `{"check_type":"terraform_plan","results":[{"file_path":"main.tf","file_abs_path":"/scratch/tfoverlay-1/my repo/env/plan.json","file_line_range":[4,4]}]}`,
		want: `{"check_type":"terraform_plan","results":[{"file_path":"main.tf","file_abs_path":"/home/my repo/env/plan.json","file_line_range":[3,3]}]}`,
	},
	{why: "Checkov's CSV", in: "Resource,Path,Git Org,x\r\n\"a,b\",/cdk.tf.json.tf,,\r\n", want: "Resource,Path,Git Org,x\r\n\"a,b\",/cdk.tf.json,,\r\n"},
	{
		why:  "a report after lines that look like documents",
		in:   "<nil>\n<nil>\n{\"a\": oops\n" + `[{"location":{"path":"u/main.tf","lines":{"begin":3}}}]`,
		want: "<nil>\n<nil>\n{\"a\": oops\n" + `[{"location":{"path":"u/override.tf","lines":{"begin":3}}}]`,
	},
	{
		why: "Trivy, whose findings move between results",
		in: `{"SchemaVersion":2,"ArtifactName":".","Results":[{"Target":"main.tf","MisconfSummary":{"Successes":0,"Failures":2},"Misconfigurations":[` +
			`{"Status":"FAIL","CauseMetadata":{"StartLine":2,"EndLine":3,"Occurrences":[{"Filename":"main.tf","Location":{"StartLine":1,"EndLine":5}}]}},` +
			`{"Status":"FAIL","CauseMetadata":{"StartLine":4,"EndLine":4}}]},{"Target":"u/main.tf","Secrets":[{"StartLine":3,"Offset":21}]},{"Target":"cdk.tf.json.tf"}]}`,
		want: `{"SchemaVersion":2,"ArtifactName":".","Results":[{"Target":"main.tf","MisconfSummary":{"Successes":0,"Failures":1},"Misconfigurations":[` +
			`{"Status":"FAIL","CauseMetadata":{"StartLine":3,"EndLine":3}}]},{"Target":"cdk.tf.json"},` +
			`{"Target":"#x y_override.tf","MisconfSummary":{"Successes":0,"Failures":1},"Misconfigurations":[` +
			`{"Status":"FAIL","CauseMetadata":{"StartLine":4,"EndLine":5,"Occurrences":[{"Filename":"main.tf","Location":{"StartLine":1,"EndLine":4}}]}}]},` +
			`{"Target":"u/override.tf","Secrets":[{"StartLine":3,"Offset":25}]}]}`,
	},
	{
		why:  "tflint, and then text",
		in:   `{"issues": [{"range": {"filename": "main.tf", "start": {"line": 2, "column": 3}, "end": {"line": 2, "column": 4}}}], "errors": []}main.tf:4`,
		want: `{"issues": [{"range": {"filename": "#x y_override.tf", "start": {"line": 4, "column": 5}, "end": {"line": 4, "column": 6}}}], "errors": []}main.tf:3`,
	},
	{
		why: "Checkov",
		in: `[{"check_type":"terraform","results":{"failed_checks":[{"file_path":"/cdk.tf.json.tf","file_abs_path":"/scratch/tfoverlay-1/my repo/env/cdk.tf.json.tf",` +
			`"file_line_range":[1,3],"code_block":[[1,"locals {"]],"caller_file_path":"/main.tf","caller_file_line_range":[4,4]}]}}]`,
		want: `[{"check_type":"terraform","results":{"failed_checks":[{"file_path":"/cdk.tf.json","file_abs_path":"/home/my repo/env/cdk.tf.json",` +
			`"file_line_range":[6,7],"code_block":[[6,"locals {"]],"caller_file_path":"/main.tf","caller_file_line_range":[3,3]}]}}]`,
	},
	{
		why:  "both of GitLab's",
		in:   `{"version":"15","vulnerabilities":[{"location":{"file":"main.tf","start_line":4,"end_line":4}}]}` + "\n" + `[{"location":{"path":"u/main.tf","lines":{"begin":3}}}]`,
		want: `{"version":"15","vulnerabilities":[{"location":{"file":"main.tf","start_line":3,"end_line":3}}]}` + "\n" + `[{"location":{"path":"u/override.tf","lines":{"begin":3}}}]`,
	},
	{
		why:  "checkstyle",
		in:   `<checkstyle><file name="a&amp;b &quot;c&quot;/main.tf"><error line="2" column="3" message="a&#xA;b"/></file></checkstyle>`,
		want: "<checkstyle>\n  <file name=\"a&amp;b &quot;c&quot;/&quot;&amp;_override.tf\">\n    <error line=\"1\" column=\"10\" message=\"a&#xA;b\"/>\n  </file>\n</checkstyle>",
	},
	{
		why:  "JUnit",
		in:   `<testsuite><testcase classname="/u/main.tf.x.y"><failure message="/u/main.tf:3,3-4">main.tf:2:3:</failure></testcase></testsuite>`,
		want: `<testsuite><testcase classname="/u/override.tf.x.y"><failure message="/u/override.tf:3,3-4">#x y_override.tf:4:5:</failure></testcase></testsuite>`,
	},
	{
		why:  "other JSON and XML",
		in:   `{"file": "cdk.tf.json.tf", "line": 2}` + "\n<r at='/scratch/tfoverlay-1/my repo/env/main.tf'>2</r>",
		want: `{"file": "cdk.tf.json", "line": 2}` + "\n<r at=\"/home/my repo/env/main.tf\">2</r>", warning: "Its format is not one",
	},
	{why: "a report with no lines", in: `[{"filename": "cdk.tf.json.tf", "successes": 2}]`, want: `[{"filename": "cdk.tf.json", "successes": 2}]`},
	{
		why:  "a report after progress, colour and a space",
		in:   "1%\r\x1b[0m " + `[{"location":{"path":"u/main.tf","lines":{"begin":3}}}]`,
		want: "1%\r\x1b[0m " + `[{"location":{"path":"u/override.tf","lines":{"begin":3}}}]`,
	},
	{why: "text in brackets", in: "[INFO] main.tf:4\n<none> main.tf:4\n[1] {", want: "[INFO] main.tf:3\n<none> main.tf:3\n[1] {"},
	{why: "a report cut short", in: "{\n\"issues\": [\n\"main.tf:4", want: "{\n\"issues\": [\n\"main.tf:4", warning: "malformed"},
	{why: "not text", in: "\x00main.tf:4\nmain.tf:4", want: "\x00main.tf:4\nmain.tf:4"},
}

func TestReports(t *testing.T) {
	for _, c := range reports {
		m, l := newMapper(t)
		if got, want := mapAll(m, c.in), localise(m, c.want); got != want {
			t.Errorf("%s:\n got %q\nwant %q", c.why, got, want)
		}
		if got := l.Diagnostics(); (got == nil) != (c.warning == "") || !strings.Contains(got.Error(), c.warning) {
			t.Errorf("%s: the warnings are %q", c.why, got)
		}
	}
}

func TestAPartialLineIsPassedOn(t *testing.T) {
	m, _ := newMapper(t)
	chunks := make(chan []byte)
	defer close(chunks)
	r, w := io.Pipe()
	go func() { w.CloseWithError(m.Stream(w, chunks)) }()
	for _, c := range [][2]string{{"main.tf:4 is it? ", "main.tf:3 is it? "}, {"\n[y", "\n[y"}} {
		in, want := c[0], c[1]
		chunks <- []byte(in)
		got := make([]byte, len(want))
		if _, err := io.ReadFull(r, got); err != nil || string(got) != want {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

// FuzzReports checks that nothing panics, and that a valid document stays valid.
func FuzzReports(f *testing.F) {
	m, _ := newMapper(f)
	for _, c := range reports {
		f.Add(c.in)
	}
	f.Add(`{"runs":[{"artifacts":[{"location":{"uri":"cdk.tf.json.tf"}}],"results":[{"locations":[{"physicalLocation":{"artifactLocation":{"index":0},` +
		`"region":{"charOffset":1,"charLength":2,"startLine":2} ,"contextRegion":{"byteOffset":3} },"annotations":[{"startLine":2} ]}],` +
		`"attachments":[{"artifactLocation":{"uri":"main.tf"},"regions":[{"startLine":2},{"startLine":4}]}]}]}]}`)
	m.Mode = report.RepeatCauses
	f.Fuzz(func(t *testing.T, text string) {
		mapped := mapAll(m, text)
		if json.Valid([]byte(text)) && !json.Valid([]byte(mapped)) || report.IsXML(text) && !report.IsXML(strings.TrimSpace(mapped)) {
			t.Errorf("%s became %s", text, mapped)
		}
	})
}
