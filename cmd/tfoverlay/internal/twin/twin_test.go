//go:build unix

package twin_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/need"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner/known"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// module makes a directory m with an override, runs a script there, and returns its path.
func module(t *testing.T, script string) string {
	t.Helper()
	need.Program(t, "sh")
	dir, err := disk.RealPath(filepath.Join(t.TempDir(), "m"))
	must(t, err)
	must(t, exec.Command("sh", "-ec", `mkdir "$0"; cd "$0"; echo 'locals { a = "base" }' > main.tf; echo 'locals { a = "over" }' > override.tf;`+script, dir).Run())
	return dir
}

func planned(t *testing.T, dir string, argv ...string) *twin.Twin {
	t.Helper()
	made, err := twin.New(plan.Source{Root: "/", Disk: os.DirFS("/"), Options: hclmerge.Options{Native: true}}, known.Scanners.Read(argv, dir))
	must(t, err)
	return made
}

func built(t *testing.T, made *twin.Twin) *exec.Cmd {
	t.Helper()
	temp, err := disk.RealPath(t.TempDir())
	must(t, err)
	cmd, err := made.Build(t.Context(), temp)
	must(t, err)
	return cmd
}

func TestWhereLinksCannotBeMadeTheWorkTreeIsCopied(t *testing.T) {
	dir := module(t, "mkdir ../.git ../data; echo policy > ../data/p.json; ln -s ../data linked")
	made := planned(t, dir, "sh", "-c", `grep over main.tf; cat ../data/p.json; find ../.. -type l`)
	made.ForbidLinks()
	out, err := built(t, made).CombinedOutput()
	if got := strings.Join(strings.Fields(string(out)), " "); err != nil || got != `a = "over" policy` {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestArguments(t *testing.T) {
	for command, want := range map[string]string{
		"tflint --chdir DIR":                          "--chdir TWIN",
		"tflint --filter=override.tf":                 "--filter=override.tf --filter=main.tf",
		"trivy config --skip-files *.json .":          "config --skip-files *.json,*.json.tf .",
		"trivy config --skip-files DIR/cdk.tf.json .": "config --skip-files TWIN/cdk.tf.json,TWIN/cdk.tf.json.tf .",
		"trivy config -o DIR/../r.json cdk.tf.json":   "config -o TWIN/../r.json cdk.tf.json.tf",
		"trivy config -o /dev/null --cache-dir c .":   "config -o /dev/null --cache-dir DIR/c .",
		"trivy config z_override.tf":                  "config .",
		"checkov -f override.tf main.tf":              "-f main.tf main.tf.replaced.tf",
		"conftest test override.tf main.tf":           "test main.tf",
		"terraform -chdir=.. validate DIR":            "-chdir=.. validate TWIN",
		"other --in=DIR cdk.tf.json DIR/../r":         "--in=TWIN cdk.tf.json.tf DIR/../r",
	} {
		t.Run(command, func(t *testing.T) {
			dir := module(t, `echo '{"locals": {"c": 1}}' > cdk.tf.json; echo '# Nothing.' > z_override.tf`)
			argv := strings.Fields(command)
			for i, word := range argv {
				argv[i] = strings.ReplaceAll(word, "DIR", dir)
			}
			cmd := built(t, planned(t, dir, argv...))
			got := strings.NewReplacer(cmd.Dir, "TWIN", filepath.Dir(cmd.Dir), "TWIN/..", dir, "DIR").Replace(strings.Join(cmd.Args[1:], " "))
			if got != want {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestWhatTheScannerSkipsIsNotCopiedButItsChecksAre(t *testing.T) {
	dir := module(t, "mkdir -p big checks/aws; touch big/f checks/aws/c.py; mkdir checks/.git")
	made := planned(t, dir, "checkov", "-d", ".", "--skip-path", "big|checks", "--external-checks-dir", "checks")
	built(t, made)
	if made.Plan.File(made.Dir+"/big/f") != nil || made.Plan.File(made.Dir+"/checks/aws/c.py") == nil {
		t.Error("want checks copied, and not big")
	}
	if links := made.Plan.Dir(made.Dir + "/checks").ToDisk; len(links) > 0 {
		t.Errorf("the checks have the links %v", links)
	}
}

func TestJSONThatCheckovCouldNotParseAsNativeTextStaysJSON(t *testing.T) {
	dir := module(t, `echo '{"resource": {"a_b": {"c": {"for": "5m"}}}}' > a.tf.json; echo '{"locals": {"b": {"x": 1, "for": 2}}}' > b.tf.json`)
	if made := planned(t, dir, "checkov", "-d", "."); made.Plan.File(made.Dir+"/a.tf.json") == nil || made.Plan.File(made.Dir+"/b.tf.json.tf") == nil {
		t.Error("want b.tf.json converted, and not a.tf.json")
	}
}
