package hclmerge_test

import (
	"strings"
	"testing"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// Each case has one waiver that gives a warning. The test does what the warning says, and
// expects no diagnostic at all afterwards.
func TestTheRemedyOfAWaiverEndsItsWarning(t *testing.T) {
	const (
		trivy, checkov, terrascan = "#trivy:ignore:A", "#checkov:skip=B", "#ts:skip=C"
		move, remove, perArgument = "Move it onto the argument", "delete it", "Delete it, and give each argument"
		dropped, widened          = hclmerge.CodeWaiverDropped, hclmerge.CodeWaiverWidened
		jsonBase                  = `{"resource": {"terraform_data": {"a": {"input": 1}}}}`
	)
	// A block has a comment above its header, and one above its argument.
	block := func(onHeader, onArgument string) string {
		return onHeader + "\nresource \"terraform_data\" \"a\" {\n  " + onArgument + "\n  input = 1\n}\n"
	}
	locals := func(onHeader, onArgument string) string {
		return onHeader + "\nlocals {\n  " + onArgument + "\n  a = 1\n}\n"
	}
	plain, other := block("", ""), `resource "terraform_data" "a" { triggers_replace = 2 }`
	type module struct {
		primary, override string
		native            bool
	}
	for name, c := range map[string]struct {
		code          hclmerge.Code
		remedy        string
		before, after module
	}{
		"Trivy on an override":     {dropped, move, module{plain, block(trivy, ""), false}, module{plain, block("", trivy), false}},
		"Trivy on locals":          {dropped, move, module{locals("", ""), locals(trivy, ""), false}, module{locals("", ""), locals("", trivy), false}},
		"Checkov on an override":   {dropped, remove, module{plain, block("", checkov), false}, module{plain, plain, false}},
		"Terrascan on an override": {dropped, remove, module{plain, block("", terrascan), false}, module{plain, plain, false}},
		"both in one comment":      {dropped, remove, module{plain, block(trivy+" "+checkov, ""), false}, module{plain, plain, false}},
		"an override file": {dropped, perArgument,
			module{plain, block("# tflint-ignore-file: d\n", ""), false}, module{plain, block("", "# tflint-ignore: d"), false}},
		"into JSON":         {dropped, "--native", module{jsonBase, block("", trivy), false}, module{jsonBase, block("", trivy), true}},
		"Trivy on a base":   {widened, move, module{block(trivy, ""), other, false}, module{block("", trivy), other, false}},
		"Checkov on a base": {widened, remove, module{block("", checkov), other, false}, module{plain, other, false}},
		"Trivy on a JSON base": {widened, move,
			module{strings.Replace(jsonBase, `"input"`, `"//": "x trivy:ignore:A y", "input"`, 1), other, false},
			module{strings.Replace(jsonBase, `"input"`, "\n\"//\": \"x trivy:ignore:A y\",\n\"input\"", 1), other, false}},
		"a primary": {widened, perArgument,
			module{block("# tflint-ignore-file: d\n", ""), other, false}, module{block("", "# tflint-ignore: d"), other, false}},
		"the line above a base": {widened, "blank line",
			module{"locals {} " + trivy + plain, other, false}, module{"locals {} " + trivy + "\n" + plain, other, false}},
		"the same on both sides": {widened, "give the override the same waiver",
			module{block("", checkov+":why"), other, false}, module{block(trivy, checkov+":why"), block(trivy, checkov+":another reason"), false}},
		"another check of the same scanner": {widened, "give the override the same waiver",
			module{block(trivy+" trivy:ignore:Z", ""), block(trivy, ""), false}, module{block(trivy+" trivy:ignore:Z", ""), block("#trivy:ignore:Z trivy:ignore:A", ""), false}},
		"the same on both locals": {dropped, "give the base the same waiver",
			module{locals("", ""), locals(trivy, ""), false}, module{locals(trivy, ""), locals(trivy, ""), false}},
		"the same on both files": {dropped, "give the base the same waiver",
			module{block("# tflint-ignore-file: d\n", ""), block("# tflint-ignore-file: d, e\n", ""), false},
			module{block("# tflint-ignore-file: e,d\n", ""), block("# tflint-ignore-file: d, e\n", ""), false}},
		"a string": {widened, `${":"}`,
			module{plain, strings.Replace(other, "2", `"checkov:skip=B"`, 1), false},
			module{plain, strings.Replace(other, "2", `"checkov${":"}skip=B"`, 1), false}},
	} {
		t.Run(name, func(t *testing.T) {
			warnings := func(m module) (found []string) {
				primary := "main.tf"
				if strings.HasPrefix(m.primary, "{") {
					primary += ".json"
				}
				files := map[string][]byte{primary: []byte(m.primary), "override.tf": []byte(m.override)}
				_, diags := hclmerge.Merge(files, hclmerge.Options{Native: m.native, OriginalSyntax: true})
				for _, d := range diags {
					found = append(found, string(hclmerge.CodeOf(d))+": "+d.Detail)
				}
				return found
			}
			if got := warnings(c.before); len(got) != 1 || !strings.HasPrefix(got[0], string(c.code)) || !strings.Contains(got[0], c.remedy) {
				t.Errorf("want one %s that says %q, got %q", c.code, c.remedy, got)
			}
			if got := warnings(c.after); got != nil {
				t.Errorf("after the remedy: %q", got)
			}
		})
	}
}
