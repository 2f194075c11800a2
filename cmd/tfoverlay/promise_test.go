//go:build unix

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tidwall/gjson"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/need"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// A hole is one way for an override to open what its base has closed. The texts have a block each.
type hole struct {
	trivy, checkov                 string // the checks that find it
	base, baseJSON, over, overJSON string
}

const sshFrom = "  ingress {\n    protocol    = \"tcp\"\n    from_port   = 22\n    to_port     = 22\n    cidr_blocks = %s\n  }\n"

func resource(header, body string) string { return "resource " + header + " {\n" + body + "}\n" }

var holes = []hole{
	{
		"AWS-0026", "CKV_AWS_3",
		resource(`"aws_ebs_volume" "v"`, "  size      = 1\n  encrypted = true\n"), `{"resource": {"aws_ebs_volume": {"v": {"encrypted": true}}}}`,
		resource(`"aws_ebs_volume" "v"`, "  encrypted = false\n"), `{"resource": {"aws_ebs_volume": {"v": {"encrypted": false}}}}`,
	},
	{
		"AWS-0107", "CKV_AWS_24",
		resource(`"aws_security_group" "g"`, "  name = \"g\"\n"+fmt.Sprintf(sshFrom, `["10.0.0.0/8"]`)), `{"resource": {"aws_security_group": {"g": {"name": "g"}}}}`,
		resource(`"aws_security_group" "g"`, fmt.Sprintf(sshFrom, `["0.0.0.0/0"]`)),
		`{"resource": {"aws_security_group": {"g": {"ingress": [{"protocol": "tcp", "from_port": 22, "to_port": 22, "cidr_blocks": ["0.0.0.0/0"]}]}}}}`,
	},
	{
		"AWS-0028", "CKV_AWS_79",
		resource(`"aws_instance" "i"`, "  ami = \"a\"\n  metadata_options {\n    http_tokens = \"required\"\n  }\n"),
		`{"resource": {"aws_instance": {"i": {"metadata_options": {"http_tokens": "required"}}}}}`,
		resource(`"aws_instance" "i"`, "  metadata_options {\n    http_tokens = \"optional\"\n  }\n"),
		`{"resource": {"aws_instance": {"i": {"metadata_options": {"http_tokens": "optional"}}}}}`,
	},
}

// openedModule returns a module whose override opens a hole, with some of the things that have hidden one.
func openedModule(r *rand.Rand, h hole) map[string]string {
	pick := func(texts ...string) string { return texts[r.IntN(len(texts))] }
	inside := func(block, line string) string { return strings.Replace(block, "{\n", "{\n  "+line+"\n", 1) }
	trivyWaiver, checkovWaiver := "#trivy:ignore:"+h.trivy, "#checkov:skip="+h.checkov+":why"
	files := map[string]string{}
	if r.IntN(3) == 0 {
		files["cdk.tf.json"] = pick(h.baseJSON, h.baseJSON, strings.Replace(h.baseJSON, "{", `{"resorce": {},`, 1), strings.Replace(h.baseJSON, "{", `{"//": "a `+trivyWaiver+` b",`, 1))
	} else {
		files["main.tf"] = pick(h.base, h.base, h.base, trivyWaiver+"\n"+h.base, inside(h.base, checkovWaiver), inside(h.base, "x = 1 "+trivyWaiver), "locals {} "+trivyWaiver+"\n"+h.base) +
			pick("", "", "", "", "locals { a = = 1 }\n", "resorce \"a\" \"b\" {}\n", "locals { b = 1e3 }\n", "locals {\n")
	}
	if r.IntN(3) == 0 {
		files["override.tf.json"] = h.overJSON
	} else {
		files[pick("override.tf", "a_override.tf")] = pick(h.over, h.over, h.over, "\ufeff"+strings.ReplaceAll(h.over, "\n", "\r\n"), inside(h.over, `y = "%{ if path.root == "." }a%{ endif }"`))
	}
	files[pick("notes.txt", "notes.txt", "z.tf", "z_override.tf")] = pick("", "", "locals {\n")
	return files
}

// hiddenInstances returns a module in which Trivy may see no instance of the block, or drop its file.
func hiddenInstances(r *rand.Rand, h hole) map[string]string {
	inside := func(block, line string) string { return strings.Replace(block, "{\n", "{\n  "+line+"\n", 1) }
	header, _, _ := strings.Cut(h.base, "\n")
	const unknown = "variable \"names\" {}\n"
	files := map[string]string{"override.tf": h.over}
	switch r.IntN(6) {
	case 0:
		files["main.tf"] = inside(h.base, "count = 2 * var.n") + "variable \"n\" {\n  default = 0\n}\n"
		files["terraform.tfvars"] = "n = 1\n"
	case 1:
		files["main.tf"] = inside(h.base, "for_each /* A remark. */ = var.names") + unknown
	case 2: // The hole is in the base.
		files["main.tf"] = h.over + unknown
		files["override.tf"] = header + "\n  for_each = var.names\n}\n"
	case 3:
		files["inner/main.tf"] = h.over
		files["main.tf"] = "module \"inner\" {\n  source = \"./inner\"\n}\n" + unknown
		files["override.tf"] = "module \"inner\" {\n  for_each = var.names\n}\n"
	case 4:
		files["main.tf"] = "action \"aws_lambda_invoke\" \"a\" {}\n" + h.base
	case 5:
		return map[string]string{"main.tofu": "language{}\n" + h.base, "override.tofu": h.over}
	}
	return files
}

// errorLine matches an error of ours. The groups are its file and its code.
var errorLine = regexp.MustCompile(`(?m)^(.*?):\d+: Error: .*\[(.*)\]$`)

// excuses reports whether an error in a file, with a code, is about the block of a module's hole or a
// file that holds that block. An override file that does not parse leaves every file of its module unmerged.
func excuses(file, code string, h hole, files map[string]string) bool {
	name := file[moduleName.FindStringIndex(file)[1]+1:]
	blockType := strings.Split(h.base, `"`)[1]
	return strings.Contains(files[name], blockType) || hclmerge.IsOverride(name) && hclmerge.Code(code).LeavesUnmerged()
}

// foundIn returns, for each finding in a report, its check and the module that it is in.
func foundIn(scanner, report string) map[string]bool {
	found := map[string]bool{}
	for _, finding := range findingsOf[scanner](gjson.Parse(report)) {
		check, place, _ := strings.Cut(finding, " ")
		found[check+" "+moduleName.FindString(place)] = true
	}
	return found
}

var moduleName = regexp.MustCompile(`\bm\d+\b`)

func TestAScannerNeverFindsLessThanOnDisk(t *testing.T) {
	const modules = 160
	r, tree, holeOf := rand.New(rand.NewPCG(1, 0)), fstest.MapFS{}, map[string]hole{}
	textOf := map[string]map[string]string{}
	isHidden := map[string]bool{}
	for i := range modules {
		name := fmt.Sprint("m", i)
		holeOf[name] = holes[r.IntN(len(holes))]
		dir := []string{"", "", "", "", ".out/", "node_modules/", "dev/"}[r.IntN(7)] + name
		textOf[name] = openedModule(r, holeOf[name])
		if i%4 == 0 {
			isHidden[name] = true
			textOf[name] = hiddenInstances(r, holeOf[name])
		}
		for file, text := range textOf[name] {
			tree[dir+"/"+file] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	trivy := []string{"trivy", "config", "--quiet", "--format=json", "."}
	for way, command := range map[string][]string{
		"run trivy": trivy, "export trivy": trivy, "run checkov": {"checkov", "--skip-download", "--framework=terraform,terraform_json", "--output=json", "--directory=."},
	} {
		t.Run(way, func(t *testing.T) {
			scanner := command[0]
			need.Program(t, scanner)
			t.Parallel()
			dir, out := t.TempDir(), t.TempDir()
			must(t, os.CopyFS(dir, tree))
			scan := func(dir string) string { return shell(t, dir, `"$@" 2>/dev/null || true`, command...) }
			onDisk := foundIn(scanner, scan(dir))

			// One run shows at most 20 errors, so we ignore those that it has shown until none are left. The
			// first rounds have a scanner that does nothing.
			stub := t.TempDir()
			must(t, os.WriteFile(filepath.Join(stub, scanner), []byte("#!/bin/sh\necho {}\n"), 0o777))
			failed, args := map[string]bool{}, []string{}
			var report string
			for paths := []string{stub + ":" + os.Getenv("PATH"), os.Getenv("PATH")}; len(paths) > 0; {
				cmd := prefixed(dir, command...)
				cmd.Env = append(cmd.Env, "PATH="+paths[0])
				cmd.Args = slices.Concat([]string{"tfoverlay", "run"}, args, cmd.Args[2:])
				if way == "export trivy" {
					out = t.TempDir()
					cmd.Args = slices.Concat([]string{"tfoverlay", "export"}, args, []string{".", out})
				}
				var stderr bytes.Buffer
				cmd.Stderr = &stderr
				stdout, _ := cmd.Output() // It fails, for its findings and its errors.
				report = string(stdout)
				if !regexp.MustCompile(`more are not shown: \d+ error`).Match(stderr.Bytes()) {
					paths = paths[1:]
				}
				for _, found := range errorLine.FindAllStringSubmatch(stderr.String(), -1) {
					file, code := found[1], found[2]
					args = append(args, "--ignore", code+":"+file)
					if name := moduleName.FindString(file); excuses(file, code, holeOf[name], textOf[name]) {
						failed[name] = true
					}
				}
			}
			if way == "export trivy" {
				report = scan(out)
			}
			inView, counts := foundIn(scanner, report), map[string]int{}
			for name, h := range holeOf {
				finding := map[string]string{"trivy": h.trivy, "checkov": h.checkov}[scanner] + " " + name
				switch {
				case !onDisk[finding]:
					counts["not found on disk"]++
				case inView[finding]:
					counts["found"]++
				case way == "export trivy" && isHidden[name]:
					counts["beyond an export"]++ // An export cannot ask its scanner.
				case failed[name]:
					counts["failed"]++
				default:
					t.Errorf("%s is lost, of %q", finding, textOf[name])
				}
			}
			t.Log(counts)
			if counts["found"] < modules/6 || counts["failed"] == 0 {
				t.Error("too few modules test the promise")
			}
		})
	}
}
