package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"
)

// outputs are kinds of text that a command may print: a start, a part to repeat, and an end. The
// part has a line's number.
var outputs = []struct{ name, start, part, end string }{
	{"text", "", "part00000.tf:%d:3: Warning - this resource has a finding (some_rule)\n", ""},
	{"lines that start with `<nil>`", "", "<nil> at part00000.tf:%d\n", ""},
	{"lines of `[`", "", "[\n[\n[\n[\n[\n[\n[\n[%d,\n", ""},
	{
		"Trivy's JSON", `{"SchemaVersion": 2, "ArtifactName": ".", "Results": [{"Target": "part00000.tf", "Misconfigurations": [`,
		`{"Status": "FAIL", "CauseMetadata": {"StartLine": %d, "EndLine": %[1]d}},` + "\n", "{}]}]}\n",
	},
	{
		"SARIF", `{"runs": [{"results": [`, `{"ruleId": "R", "message": {"text": "This has a finding."}, "locations": [{"physicalLocation": ` +
			`{"artifactLocation": {"uri": "part00000.tf"}, "region": {"startLine": %d}}}]},` + "\n", "{}]}]}\n",
	},
}

// mapping measures run on 2 MB and on 20 MB of output.
func (b *bench) mapping() {
	const size = 20 * megabyte
	dir, _ := b.generate(shape{dirs: 1, files: 1, blocks: 100, overrideFiles: 1, every: 2})
	for _, kind := range outputs {
		var calls []call
		for _, size := range []int{size / 10, size} {
			text := bytes.NewBufferString(kind.start)
			for i := 0; text.Len() < size; i++ {
				fmt.Fprintf(text, kind.part, 1+i%1000)
			}
			file := filepath.Join(b.scratch, fmt.Sprint("output", size))
			b.check(os.WriteFile(file, append(text.Bytes(), kind.end...), 0o666))
			calls = append(calls, call{dir, b.tfoverlay([]string{"run", "--scanner=cat", "cat", file})})
		}
		u := b.usages(5, calls...)
		b.row("Ten times the output: "+kind.name, fmt.Sprintf("%.1f times the time, and %.1f times its size in memory", u[1].seconds/u[0].seconds, u[1].peak/size))
	}
}

// sharedModule measures run on 100 and 1,000 stacks that each override an input of one module. The
// SARIF has that module's finding once for each stack, as Trivy's does.
func (b *bench) sharedModule() {
	const result = `{"ruleId": "R", "message": {"text": "This has a finding."}, "locations": [{"physicalLocation": ` +
		`{"artifactLocation": {"uri": "m/main.tf"}, "region": {"startLine": 3}}}]},`
	var dirs []string
	for _, stacks := range []int{100, 1000} {
		files := fstest.MapFS{
			"m/main.tf":    {Data: []byte("variable \"e\" {}\nresource \"aws_ebs_volume\" \"v\" {\n  encrypted = var.e\n}\n")},
			"report.sarif": {Data: []byte(`{"runs": [{"results": [` + strings.Repeat(result, stacks) + "{}]}]}\n")},
		}
		for i := range stacks {
			files[fmt.Sprintf("s%d/main.tf", i)] = &fstest.MapFile{Data: []byte("module \"m\" { source = \"../m\" }\n")}
			files[fmt.Sprintf("s%d/override.tf", i)] = &fstest.MapFile{Data: []byte("module \"m\" { e = false }\n")}
		}
		dirs = append(dirs, filepath.Join(b.scratch, fmt.Sprint("shared", stacks)))
		b.check(os.CopyFS(dirs[len(dirs)-1], files))
	}
	for _, mode := range []string{"none", "note", "repeat"} {
		argv := b.tfoverlay([]string{"run", "--causes=" + mode, "--scanner=cat", "cat", "report.sarif"})
		u := b.usages(7, call{dirs[0], argv}, call{dirs[1], argv})
		b.row("Ten times the stacks that share a module, with `--causes="+mode+"`", fmt.Sprintf("%.1f times the time, %.1f the memory and %.1f the output",
			u[1].seconds/u[0].seconds, u[1].peak/u[0].peak, u[1].output/u[0].output))
	}
}
