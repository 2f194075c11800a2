package known

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/need"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// inDirectory returns a new directory with some files, and sets some variables.
func inDirectory(t *testing.T, files map[string]string, env string) string {
	t.Helper()
	tree := fstest.MapFS{"compact/main.tf": {}, "config/main.tf": {}, "a/main.tf": {}, "a/override.tf": {}}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", t.TempDir())
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "TRIVY_") || name == "TF_DATA_DIR" {
			t.Setenv(name, "")
		}
	}
	if name, value, ok := strings.Cut(env, "="); ok {
		t.Setenv(name, value)
	}
	return dir
}

// summary spells what an invocation says, apart from the words that are no paths.
func summary(inv *scanner.Invocation) string {
	var facts []string
	names := []string{scanner.Scan: "scan", scanner.SkipFiles: "skip", scanner.SkipDirs: "skip", scanner.SkipPaths: "skip", scanner.Waive: "waive", scanner.Filter: "filter",
		scanner.Report: "report", scanner.Download: "download", scanner.Input: "input", scanner.VarFile: "input", scanner.Cache: "cache", scanner.MaybePath: "maybe"}
	for role, name := range names {
		for _, v := range inv.Values(scanner.Role(role)) {
			if p, _ := filepath.Rel(inv.Dir, v.Path()); name != "" && v.Text != "results.sarif" && !strings.HasPrefix(v.Text, "**") {
				facts = append(facts, name+"="+filepath.ToSlash(p))
			}
		}
	}
	for _, fact := range []struct {
		name  string
		holds bool
	}{
		{"whole", inv.ScansWholeTree}, {"shallow", inv.Shallow}, {"secrets", inv.Secrets}, {"config", inv.SkipsTfvars}, {"json", inv.KeepsJSON},
		{"syntax", inv.KeepsSyntax}, {"remote", inv.Remote != ""},
	} {
		if fact.holds {
			facts = append(facts, fact.name)
		}
	}
	if inv.ScansNothing {
		return "nothing"
	}
	return strings.Join(facts, " ")
}

func TestRead(t *testing.T) {
	for _, c := range []struct {
		command, env string
		files        map[string]string
		want         string
	}{
		{command: "tflint -f compact", want: "scan=. shallow json"},
		{command: "tflint --chdir a --recursive --filter=x.tf", want: "scan=a filter=x.tf json"},
		{command: "tflint --from-the-future a", want: "scan=. maybe=a whole shallow json"},
		{command: "tflint --fix", want: "nothing"},
		{command: "tflint --init", want: "nothing"},
		{command: "tflint -v", want: "nothing"},

		{command: "trivy config a", want: "scan=a config"},
		{command: "/bin/trivy.exe -q fs -qor.json --skip-dirs x,y config", want: "scan=config skip=x skip=y report=r.json secrets"},
		{command: "trivy config --tf-exclude-downloaded-modules --cache-dir c --tf-vars v .", want: "scan=. input=v cache=c config"},
		{command: "trivy repo --scanners misconfig example.com/r", want: "scan=example.com/r config remote"},
		{command: "Trivy.EXE config a", want: "scan=a config"},
		{command: "trivy image a", want: "nothing"},
		{command: "trivy --version", want: "nothing"},
		{command: "trivy config -h", want: "nothing"},
		{command: "trivy fs --scanners vuln .", want: "nothing"},
		{command: "trivy fs --scanners misconf .", want: "scan=. config"},
		{command: "trivy fs --scanners vuln,misconfiguration .", want: "scan=. config"},
		{command: "trivy --from-the-future x config a", want: "maybe=a whole config"},
		{command: "trivy fs .", env: "TRIVY_SCANNERS=vuln misconfig", want: "scan=. config"},
		{command: "trivy fs .", files: map[string]string{"trivy.yaml": "scan:\n  scanners: vuln config\n  skip-dirs: [x y]"}, want: "scan=. skip=x y config"},
		{command: "trivy config .", files: map[string]string{"trivy.yaml": "output: r\nscan:\n  skip-dirs: [x]"}, want: "scan=. skip=x report=r config"},
		{command: "trivy config .", env: "TRIVY_OUTPUT=e", files: map[string]string{"trivy.yaml": "\ufeffoutput: r\r\n"}, want: "scan=. report=e config"},
		{command: "trivy config -o f .", env: "TRIVY_OUTPUT=e", want: "scan=. report=f config"},
		{command: "trivy config --ignorefile i.yaml .", files: map[string]string{"i.yaml": "secrets:\n- {id: x, paths: [p]}"}, want: "scan=. waive=p config"},

		{command: "checkov --framework terraform config -d a", want: "scan=a"},
		{command: "checkov -f a/main.tf a/override.tf --output-file-path x,y", want: "scan=a/main.tf scan=a/override.tf report=x report=y secrets"},
		{command: "checkov --list", want: "nothing"},
		{command: "checkov -d a --framework kubernetes", want: "nothing"},
		{command: "checkov --dir a --frame=terraform", want: "scan=a"},
		{command: "checkov", files: map[string]string{".checkov.yaml": "directory: [a]\nskip-framework: terraform"}, want: "scan=a secrets json"},
		{command: "checkov -d a --download-external-modules true", want: "scan=a download=a/.external_modules secrets"},

		{command: "terraform -chdir=a validate -json", want: "scan=a shallow"},
		{command: "tofu -chdir=a validate -json-into=r", want: "scan=a report=a/r shallow"},
		{command: "terraform validate a", want: "scan=a shallow"},
		{command: "terraform -chdir=a validate b", want: "scan=a/b input=a shallow"},
		{command: "tofu -chdir=a state list", want: "nothing"},
		{command: "terraform plan validate", want: "nothing"},

		{command: "conftest test -o json -p x,y a/main.tf", want: "scan=a/main.tf input=x input=y syntax"},
		{command: "conftest test -", want: "nothing"},
		{command: "conftest verify a", want: "nothing"},

		{command: "kics -p a --out=r", want: "maybe=-p maybe=a maybe=r whole syntax"},
	} {
		t.Run(c.command, func(t *testing.T) {
			dir := inDirectory(t, c.files, c.env)
			if got := summary(Scanners.Read(strings.Fields(c.command), dir)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestRewrite(t *testing.T) {
	for _, c := range []struct {
		command, env string
		files        map[string]string
		want         string
	}{
		{command: "tflint --chdir=a -f a", want: "tflint --chdir=A -f a"},
		{command: "trivy config -qoa --skip-files x,two a", want: "trivy config -qoA --skip-files x,1,2 A"},
		{command: "trivy config --cache-backend fs -- .", env: "TRIVY_OUTPUT=a", want: "trivy config --cache-backend memory --output=A -- ."},
		{command: "checkov -f two --framework terraform_json", want: "checkov -f 1 2 --framework terraform_json terraform"},
		{command: "checkov --skip-path tmp", files: map[string]string{".checkov.yml": "directory: a"}, want: "checkov --skip-path ^(?:/tmp/t|(?!/tmp/t)).*?(?:tmp) --directory=A"},
		{command: "scan --type=a a", want: "scan --type=A A"},
	} {
		t.Run(c.command, func(t *testing.T) {
			dir := inDirectory(t, c.files, c.env)
			inv, values := Scanners.Read(strings.Fields(c.command), dir), map[scanner.Value][]string{}
			for _, v := range inv.Values(scanner.Scan, scanner.SkipFiles, scanner.SkipPaths, scanner.Report, scanner.MaybePath) {
				values[v] = strings.Fields(strings.NewReplacer("two", "1 2", "a", "A").Replace(v.Text))
			}
			argv, _, err := inv.Rewrite(scanner.Twin{Root: "/tmp/t", HasNative: true, Values: values})
			if got := strings.Join(argv, " "); err != nil || got != c.want {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

// TestProfilesHaveTheFlagsOfTheRealPrograms compares each profile with --help.
func TestProfilesHaveTheFlagsOfTheRealPrograms(t *testing.T) {
	// The groups are a flag's names, and what follows them if it takes a value.
	cobra := regexp.MustCompile(`(?m)^ +((?:-\w, )?--[\w-]+)( \w+)?  `)
	for command, syntax := range map[string]*regexp.Regexp{
		"trivy config": cobra, "trivy fs": cobra, "trivy repo": cobra, "conftest test": cobra, "conftest parse": cobra,
		"tflint":             regexp.MustCompile(`(?m)^ +((?:-\w, )?--[\w-]+)(=)?`),
		"checkov":            regexp.MustCompile(`(?m)^  ((?:-[\w-]+, )*-[\w-]+)( [A-Z{\[])?`),
		"terraform validate": regexp.MustCompile(`(?m)^  (-[\w-]+)(=| ')?`),
		"tofu validate":      regexp.MustCompile(`(?m)^  (-[\w-]+)(=| ')?`),
	} {
		t.Run(command, func(t *testing.T) {
			argv := strings.Fields(command + " --help")
			need.Program(t, argv[0])
			t.Parallel()
			help, err := exec.Command(argv[0], argv[1:]...).CombinedOutput()
			flags := syntax.FindAllStringSubmatch(string(help), -1)
			if len(flags) < 4 {
				t.Fatalf("%v: %s", err, help)
			}
			for _, found := range flags {
				for name := range strings.SplitSeq(found[1], ", ") {
					syntax := Scanners.Find(argv[0]).Syntax()
					f, known := syntax.LookUp(name)
					if syntax.LongDash {
						f, known = syntax.LookUp("-" + name)
					}
					// These take a value only after "=", which any flag may.
					optional := slices.Contains([]string{"-consolidate-errors", "-consolidate-warnings"}, name)
					if !known || (f.Takes != scanner.None) != (found[2] != "") && !optional {
						t.Errorf("the help has %q, and the profile %+v, %v", found[0], f, known)
					}
				}
			}
		})
	}
}
