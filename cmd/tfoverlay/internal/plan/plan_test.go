package plan

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// sourceOf writes some files, and returns their native view.
func sourceOf(t *testing.T, files map[string]string) Source {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	root, err := disk.RealPath(t.TempDir())
	if err == nil {
		err = os.CopyFS(root, tree)
	}
	if err != nil {
		t.Fatal(err)
	}
	return Source{Root: root, Disk: os.DirFS(root), Options: hclmerge.Options{Native: true}}
}

func mirrorOf(t *testing.T, s Source, name string, deep bool) *Mirror {
	t.Helper()
	m := NewMirror(s)
	if err := m.Add(name, deep); err != nil {
		t.Fatal(err)
	}
	return m
}

// contents returns the files of a plan, and its links to disk with "@" after each.
func contents(p *Plan) string {
	var names []string
	for _, d := range p.Dirs() {
		for _, f := range d.Files {
			names = append(names, path.Join(d.Name, f.Name))
		}
		for _, link := range d.ToDisk {
			names = append(names, path.Join(d.Name, link)+"@")
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func calls(sources ...string) (text string) {
	for i, source := range sources {
		text += fmt.Sprintf("module \"m%d\" {\n  source = %s\n}\n", i, source)
	}
	return text
}

func TestAMirrorCopiesTheScopeAndLinksTheRest(t *testing.T) {
	s := sourceOf(t, map[string]string{
		"a/main.tf": calls(`"../old"`), "a/override.tf": calls(`"../m"`), "a/sub/override.tf": "broken {", "a/.git/HEAD": "",
		"m/cdk.tf.json": "{}", "m/examples/main.tf": "", "old/main.tf": "", "out/r.txt": "", "out/other.txt": "",
	})
	for deep, want := range map[bool]string{
		false: "a/.git@ a/main.tf a/sub@ m/cdk.tf.json.tf m/examples@ old@ out/other.txt@ out/r.txt",
		true:  "a/.git@ a/main.tf a/sub/override.tf m/cdk.tf.json.tf m/examples@ old@ out/other.txt@ out/r.txt",
	} {
		m := mirrorOf(t, s, "a", deep)
		diags := m.Diagnostics(m.View, []string{"a"})
		m.Reserve("out/r.txt")
		if m.LinkTheRest(""); contents(m.Plan) != want || diags.HasErrors() != deep {
			t.Errorf("deep is %v: got %s, and %v", deep, contents(m.Plan), diags)
		}
	}
}

func TestAnAbsoluteSourceIsAnErrorOnlyWhereItHidesAnOverride(t *testing.T) {
	far := sourceOf(t, map[string]string{"plain/main.tf": "", "caller/main.tf": calls(`"../merged"`), "merged/main.tf": "", "merged/override.tf": ""})
	source := func(name string) string { return fmt.Sprintf("%q", filepath.Join(far.Root, name)) }
	m := mirrorOf(t, sourceOf(t, map[string]string{"main.tf": calls(source("plain"), source("caller"), `"example.com/a/b/c"`)}), ".", false)
	if diags := m.Diagnostics(m.View, []string{"."}); len(diags) != 1 || !diags.HasErrors() || diags[0].Subject.Start.Line != 5 {
		t.Errorf("got %v", diags)
	}
}

func TestAFileThatStaysJSONIsStillMerged(t *testing.T) {
	s := sourceOf(t, map[string]string{
		"a.tf.json": `{"locals": {"keep": 1}}`, "a.tf.json.tf": "", "b.tf.json": `{"locals": {"b": 1}}`,
		"override.tf": "locals { keep = 2 }\nprovider \"unclaimed\" {}\n",
	})
	s.KeepsJSON = func(_ string, converted []byte) bool { return strings.Contains(string(converted), "keep") }
	m := mirrorOf(t, s, ".", false)
	all := ""
	for _, f := range m.Dir(".").Files {
		all += string(f.Text)
	}
	if contents(m.Plan) != "a.tf.json a.tf.json.tf b.tf.json.tf" || !strings.Contains(all, `"keep": 2`) || strings.Count(all, "unclaimed") != 1 {
		t.Errorf("got %s, with:\n%s", contents(m.Plan), all)
	}
}

// Each word that starts with "secret" must be in the mirror once, and if it is in a comment
// of ours, on its own line.
func TestEachSecretOnDiskIsInTheMirrorOnce(t *testing.T) {
	files := map[string]string{
		"main.tf":             "locals {\n  a = \"secret1\" # secret2\n  b = \"secret3\"\n  c = <<E\n*/ secret4\nE\n}\nvariable \"v\" { default = \"secret5\" }\n",
		"a_override.tf":       "\ufeff# secret6\r\nlocals {\r\n  a = \"secret7\"\r\n  c = \"secret8\"\r\n}\r\nvariable \"v\" { default = \"secret9\" }\r\n",
		"b_override.tf.json":  "{\"//\": \"secretA\", \"locals\": {\"c\": [\n\"secretB\"\n], \"d\": \"secretC\"}}",
		"cdk.tf.json":         "{\"locals\": {\"//\": \"secretD\", \"d\": \"secretE\", \"e\": [\n\"secretF\",\n\"secretG\"]}}",
		"main.tf.replaced.tf": "# The name that we would take first.",
		"unread.tofu":         "# secretH",
	}
	s := sourceOf(t, files)
	s.Options.Dialect = hclmerge.Terraform
	m := mirrorOf(t, s, ".", false)
	m.AddReplacedText()
	for name, text := range files {
		for i, line := range strings.Split(text, "\n") {
			for _, rest := range strings.Split(line, "secret")[1:] {
				secret, count := "secret"+rest[:1], 0
				for _, f := range m.Dir(".").Files {
					count += strings.Count(string(f.Text), secret)
					if before, _, found := strings.Cut(string(f.Text), secret); found && f.ReplacedIn != "" && (f.ReplacedIn != name || strings.Count(before, "\n") != i) {
						t.Errorf("%s is misplaced in %s:\n%s", secret, f.Name, f.Text)
					}
				}
				if count != 1 {
					t.Errorf("%s is there %d times", secret, count)
				}
			}
		}
	}
	for _, f := range m.Dir(".").Files {
		if f.ReplacedIn != "" && strings.Count(string(f.Text), "*/") != 1 {
			t.Errorf("%s is not one comment:\n%s", f.Name, f.Text)
		}
	}
}

// caseless is a file system that ignores case.
type caseless struct{ files fstest.MapFS }

func (c caseless) Open(name string) (fs.File, error) {
	err := fs.WalkDir(c.files, ".", func(other string, _ fs.DirEntry, err error) error {
		if strings.EqualFold(other, name) {
			name = other
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return c.files.Open(name)
}

func TestADirectoryHasOneNameWhereCaseIsIgnored(t *testing.T) {
	files := fstest.MapFS{"Modules/vpc/main.tf": {}}
	root, _ := disk.RealPath(t.TempDir())
	for _, c := range []struct {
		disk       fs.FS
		name, want string
	}{
		{caseless{files}, "modules/VPC/New", "Modules/vpc/New"},
		{files, "Modules/VPC", "Modules/VPC"},
	} {
		if got, _ := NewMirror(Source{Root: root, Disk: c.disk}).NameOf(filepath.Join(root, c.name)); got != c.want {
			t.Errorf("%s: got %s", c.name, got)
		}
	}
}
