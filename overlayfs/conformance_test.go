package overlayfs_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

var programs = map[string]string{"terraform": "terraform", "opentofu": "tofu", "unchosen": "terraform"}

// need skips the test, or fails it in CI, unless the engine and a provider for
// it are there as .ci/tools leaves them.
func need(t *testing.T, program, provider string) {
	t.Helper()
	_, err := exec.LookPath(program)
	if err == nil {
		// Without a mirror in their settings, the engines would go online.
		settings, _ := os.ReadFile(os.Getenv("TF_CLI_CONFIG_FILE"))
		_, mirror, _ := strings.Cut(string(settings), `filesystem_mirror { path = "`)
		mirror, _, _ = strings.Cut(mirror, `"`)
		_, err = os.Stat(filepath.Join(mirror, "registry.terraform.io", "hashicorp", provider))
	}
	if err != nil && os.Getenv("CI") != "" && (provider == "tls" || provider == "aws") { // The others are too large for CI.
		t.Fatal(err)
	} else if err != nil {
		t.Skipf(`needs %s and the %s provider; run: eval "$(.ci/tools %[2]s)"`, program, provider)
	}
}

// TestConformance has the real engines plan each case, and then its views.
func TestConformance(t *testing.T) {
	for _, c := range loadCases(t) {
		for _, dialect := range c.dialects() {
			t.Run(c.name+"/"+dialect, func(t *testing.T) {
				if c.settings["engine"] == "newer" {
					t.Skip("conda-forge has no build of the release that this needs")
				}
				provider := c.settings["needs"]
				if provider == "" {
					provider = "tls"
				}
				need(t, programs[dialect], provider)
				t.Parallel()
				c.conform(t, dialect)
			})
		}
	}
}

func (c *testCase) conform(t *testing.T, dialect string) {
	want, refusal := plan(t, programs[dialect], mapFS(c.disk))
	expected := c.settings["engine"]
	if (refusal != nil) != strings.HasPrefix(expected, "refuses") {
		t.Fatalf("the case says that the engine %q, but of the original it says: %v", expected, refusal)
	}
	c.wantReason(t, refusal)
	view, native := c.viewOf(dialect, "original"), c.viewOf(dialect, "native")
	if c.settings["view"] != "native" || c.settings["code"] == "" { // That error is the native view's alone.
		c.compare(t, dialect, view, maps.Clone(want), refusal)
	}
	if !maps.EqualFunc(contents(t, view), contents(t, native), bytes.Equal) {
		t.Run("native", func(t *testing.T) { c.compare(t, dialect, native, maps.Clone(want), refusal) })
	}
	mixed := c.viewOf(dialect, "default")
	isSameAs := func(other *overlayfs.FS) bool {
		return maps.EqualFunc(contents(t, mixed), contents(t, other), bytes.Equal)
	}
	if !isSameAs(view) && !isSameAs(native) {
		t.Run("default", func(t *testing.T) { c.compare(t, dialect, mixed, want, refusal) })
	}
}

// compare holds a view against the plan of its original, or the refusal of that.
func (c *testCase) compare(t *testing.T, dialect string, view *overlayfs.FS, want facts, refusal error) {
	isNoMatterToTheEngine := func(d *hcl.Diagnostic) bool { return hclmerge.CodeOf(d) == hclmerge.CodeWaiverWidened }
	expected, invalid := c.settings["engine"], slices.DeleteFunc(view.Diagnostics("."), isNoMatterToTheEngine).Errs()
	if code := hclmerge.Code(c.settings["code"]); code != "" {
		if refusal == nil || !slices.ContainsFunc(view.Diagnostics("."), func(d *hcl.Diagnostic) bool { return hclmerge.CodeOf(d) == code }) {
			t.Errorf("want a refusal and the error %s; the engine says %v, and we say %v", code, refusal, invalid)
		}
		return
	}
	if invalid != nil && dialect != "unchosen" {
		t.Fatalf("the engine does not object as we do: %v", invalid)
	}

	got, refusal := plan(t, programs[dialect], view)
	if c.settings["compare"] == "values" {
		maps.DeleteFunc(want, isConfiguration)
		maps.DeleteFunc(got, isConfiguration)
	}
	dropRawTemplates(want, got)
	diff := cmp.Diff(want, got)
	switch {
	case expected == "refuses" && refusal == nil:
		t.Error("the refusal is lost: the view has no error, and the engine plans it")
	case expected == "refuses":
		c.wantReason(t, refusal)
	case expected == "refuses unnoticed" && refusal != nil, expected == "differs" && diff == "":
		t.Error("this is no longer a limit: correct the case and docs/limits.md")
	case expected == "" && refusal != nil:
		t.Errorf("the view is refused: %v", refusal)
	case expected == "" && diff != "":
		t.Errorf("the plans differ (-original +view):\n%s", diff)
	}
}

// wantReason fails the test if the engine refuses for another reason than the
// case gives.
func (c *testCase) wantReason(t *testing.T, refusal error) {
	t.Helper()
	if says := c.settings["says"]; refusal != nil && (says == "" || !strings.Contains(refusal.Error(), says)) {
		t.Errorf("the case has the engine say %q, but it says: %v", says, refusal)
	}
}

func isConfiguration(path, _ string) bool { return strings.HasPrefix(path, "/configuration/") }

func runIn(dir, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err == nil && strings.Contains(stderr.String(), "panic: ") {
		err = errors.New("it crashed") // Terraform sometimes exits with status 0 even so.
	}
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", program, args[0], err, &stderr)
	}
	return out, err
}

// facts are the leaves of a JSON document, by path.
type facts map[string]string

// plan returns all that an engine shows of a module, or why it refuses it.
func plan(t *testing.T, program string, module fs.FS) (facts, error) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, module))
	if _, err := runIn(dir, program, "init", "-no-color", "-input=false"); err != nil {
		return nil, err
	}
	if _, err := runIn(dir, program, "plan", "-no-color", "-input=false", "-lock=false", "-out=plan.bin"); err != nil {
		return nil, err
	}
	shown, err := runIn(dir, program, "show", "-json", "plan.bin")
	must(t, err)
	var parts map[string]json.RawMessage
	must(t, json.Unmarshal(shown, &parts))
	f := facts{}
	for _, part := range []string{"variables", "planned_values", "resource_changes", "output_changes", "configuration", "checks"} {
		f.add("/"+part, parts[part])
	}
	if state, err := os.ReadFile(filepath.Join(dir, ".terraform", "terraform.tfstate")); err == nil {
		var record struct {
			Backend struct{ Type, Config json.RawMessage }
		}
		must(t, json.Unmarshal(state, &record))
		f.add("/backend/type", record.Backend.Type)
		f.add("/backend/config", record.Backend.Config)
	}
	return f, nil
}

func (f facts) add(path string, value json.RawMessage) {
	var object map[string]json.RawMessage
	var list []json.RawMessage
	switch {
	case json.Unmarshal(value, &object) == nil && len(object) > 0:
		for key, member := range object {
			f.add(path+"/"+key, member)
		}
	case json.Unmarshal(value, &list) == nil && len(list) > 0:
		if string(list[0]) == `"object"` && len(list) == 3 {
			list = list[:2] // Which attributes of a type are optional differs by design.
		}
		if unordered.MatchString(path) {
			slices.SortFunc(list, func(a, b json.RawMessage) int { return bytes.Compare(a, b) })
		}
		for i, element := range list {
			f.add(fmt.Sprintf("%s/%d", path, i), element)
		}
	default:
		f[path] = string(value)
	}
}

var (
	unordered   = regexp.MustCompile(`/(references|checks|problems)$`)
	hasSequence = regexp.MustCompile(`[$%]\{`)
)

// dropRawTemplates forgets the constants that are templates on either side. For
// JSON, a plan records the unevaluated text as the constant.
func dropRawTemplates(sides ...facts) {
	const key = "/constant_value"
	raw := map[string]bool{}
	for _, side := range sides {
		for path, value := range side {
			if expression, _, ok := strings.Cut(path, key); ok && hasSequence.MatchString(path+value) {
				raw[expression] = true
			}
		}
	}
	for _, side := range sides {
		maps.DeleteFunc(side, func(path, value string) bool {
			expression, _, ok := strings.Cut(path, key)
			return raw[expression] && (ok || value == "{}")
		})
	}
}
