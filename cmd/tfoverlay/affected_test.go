//go:build unix

package main

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/need"
)

var (
	realScanner   = flag.String("review.scanner", "", "run the test of affected modules with this real `scanner`: trivy, checkov or tflint")
	affectedSeeds = flag.Uint64("review.seeds", 40, "how many repositories the test of affected modules generates")
)

// A monorepo is a generated repository. Each @ in its files is a switch, which is true or false.
type monorepo struct {
	files    map[string]string
	links    map[string]string
	switches map[string][]bool // by file
}

// volume returns a block in which each scanner has a finding if an expression is false.
func volume(name, encrypted string) string {
	return fmt.Sprintf("resource \"aws_ebs_volume\" %q {\n  encrypted = %s\n  tags = { k = 1, (%[2]s ? \"other\" : \"k\") = 2 }\n}\n", name, encrypted)
}

func newMonorepo(r *rand.Rand) *monorepo {
	call := func(name, source, encrypted string) string {
		return fmt.Sprintf("module %q {\n  source = %q\n  encrypted = %s\n}\n", name, source, encrypted)
	}
	const variable = "variable \"encrypted\" {\n  default = true\n}\n"
	m := &monorepo{
		files: map[string]string{
			"modules/disk/main.tf":   variable + volume("v", "var.encrypted && local.own") + "locals {\n  own = @\n}\n",
			"modules/server/main.tf": variable + call("disk", "../disk", "var.encrypted && @"),
			"modules/other/main.tf":  variable + volume("w", "var.encrypted && @"),
			"shared/common.txt":      volume("common", "local.common") + "locals {\n  common = @\n}\n",
			"data/flag.json":         "@",
			"prod.tfvars":            "from_all = @\n",
			"README":                 "@",
		},
		links:    map[string]string{"current": "modules/disk", "data/link.json": "flag.json"},
		switches: map[string][]bool{},
	}
	for i := range 6 {
		dir := fmt.Sprint("stacks/s", i, "/")
		main := "variable \"from_all\" {\n  default = true\n}\nvariable \"own\" {\n  default = true\n}\n" + volume("own", "var.own")
		for _, feature := range r.Perm(9)[:3] {
			switch feature {
			case 0:
				main += call("disk", "../../modules/disk", "@")
			case 1:
				main += call("server", "../../modules/server", "@")
			case 2:
				main += call("current", "../../current", "@")
			case 3:
				m.links[dir+"common.tf"] = "../../shared/common.txt"
			case 4:
				main += volume("data", `jsondecode(file("${path.module}/../../data/flag.json"))`)
			case 5:
				main += volume("link", `jsondecode(file("${path.module}/../../data/link.json"))`)
			case 6:
				main += volume("all", "var.from_all")
			case 7:
				m.files[dir+"terraform.tfvars"] = "own = @\n"
			default:
				m.files[dir+"override.tf"] = "variable \"own\" {\n  default = @\n}\n"
			}
		}
		m.files[dir+"main.tf"] = main
	}
	for _, name := range slices.Sorted(maps.Keys(m.files)) {
		for range strings.Count(m.files[name], "@") {
			m.switches[name] = append(m.switches[name], r.IntN(6) > 0)
		}
	}
	return m
}

func (m *monorepo) write(t *testing.T, top string) {
	t.Helper()
	for name, text := range m.files {
		for _, value := range m.switches[name] {
			text = strings.Replace(text, "@", fmt.Sprint(value), 1)
		}
		must(t, os.MkdirAll(filepath.Join(top, filepath.Dir(name)), 0o777))
		must(t, os.WriteFile(filepath.Join(top, name), []byte(text), 0o666))
	}
	for name, target := range m.links {
		must(t, os.RemoveAll(filepath.Join(top, name)))
		must(t, os.Symlink(target, filepath.Join(top, name)))
	}
}

// change flips some switches, and may point a symlink elsewhere.
func (m *monorepo) change(r *rand.Rand) {
	names := slices.Sorted(maps.Keys(m.switches))
	for range 1 + r.IntN(2) {
		values := m.switches[names[r.IntN(len(names))]]
		i := r.IntN(len(values))
		values[i] = !values[i]
	}
	if r.IntN(8) == 0 {
		m.links["current"] = "modules/other"
	}
}

// An unused tfvars file changes no finding, and makes a review scan every module.
func TestScanningOnlyTheAffectedModulesFindsTheSame(t *testing.T) {
	need.Program(t, "git")
	fake := filepath.Join(t.TempDir(), "trivy")
	must(t, installFakeTrivy(filepath.Dir(fake)))
	summary := regexp.MustCompile(`(?s)^(.*)The change affects (\d+) of (\d+) root modules.\n(\w+) new finding`)
	var withFindings, withFewer int
	for seed := range *affectedSeeds {
		r := rand.New(rand.NewPCG(seed, 0))
		top := t.TempDir()
		m := newMonorepo(r)
		m.write(t, top)
		shell(t, top, "git init -q; git add -A; git commit -qm base")
		m.change(r)
		m.write(t, top)
		scanner := map[string][]string{
			"":        {fake, "config", "--tf-vars=prod.tfvars", "."},
			"trivy":   {"trivy", "config", "--severity=HIGH", "--tf-vars=prod.tfvars", "."},
			"checkov": {"checkov", "--skip-download", "--framework=terraform", "-c", "CKV_AWS_3", "--var-file=prod.tfvars", "-d", "."},
			"tflint":  {"tflint", "--recursive", "--only=terraform_map_duplicate_keys"},
		}[*realScanner]
		review := func() []string {
			cmd := exec.Command("tfoverlay", append([]string{"review", "--base=HEAD", "--"}, scanner...)...)
			cmd.Dir = top
			cmd.Env = append(os.Environ(), offline...)
			var stderr strings.Builder
			cmd.Stderr = &stderr
			out, err := cmd.Output()
			parts := summary.FindStringSubmatch(string(out))
			if parts == nil {
				t.Fatalf("seed %d: %v\n%s%s", seed, err, out, &stderr)
			}
			return parts
		}
		few := review()
		must(t, os.WriteFile(filepath.Join(top, "unused.tfvars"), nil, 0o666))
		all := review()
		if diff := cmp.Diff(all[1], few[1]); diff != "" || all[2] != all[3] {
			t.Errorf("seed %d, with %s of %s modules (-all +affected):\n%s", seed, all[2], all[3], diff)
		}
		if few[4] != "no" {
			withFindings++
		}
		if few[2] != few[3] {
			withFewer++
		}
	}
	t.Logf("Of %d changes, %d have new findings, and %d affect only some modules.", *affectedSeeds, withFindings, withFewer)
	if enough := int(*affectedSeeds) / 4; withFindings < enough || withFewer < enough {
		t.Error("the generator gives too few of either")
	}
}
