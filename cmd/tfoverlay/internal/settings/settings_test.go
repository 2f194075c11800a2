package settings

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// read writes a settings file to a directory whose name is a glob, and reads it into s.
func read(t *testing.T, s *Settings, text string) (dir string, err error) {
	t.Helper()
	dir, err = disk.RealPath(filepath.Join(t.TempDir(), "a[1]{b,c}"))
	must(t, err)
	must(t, os.Mkdir(dir, 0o700))
	must(t, os.WriteFile(filepath.Join(dir, ".tfoverlay.hcl"), []byte(text), 0o600))
	return dir, s.Read(filepath.Join(dir, ".tfoverlay.hcl"))
}

// Users have stored this format, so every release must open the file as it is.
func TestAFileWithEveryKey(t *testing.T) {
	stored, err := os.ReadFile("testdata/every-key.hcl")
	must(t, err)
	text := strings.ReplaceAll(string(stored), "\r\n", "\n")
	for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r")} {
		s := New()
		dir, err := read(t, &s, text)
		must(t, err)
		in := func(name string) string { return filepath.Join(dir, name) }
		if s.Dialect.Value != "opentofu" || s.FailOn.Value != "warning" || s.Causes.Value != "repeat" || s.Schemas != in("schemas.json") {
			t.Errorf("got %+v", s)
		}
		for what, holds := range map[string]bool{
			"without, at any depth":       s.Without.Match(in("x/local_override.tf")),
			"exclude":                     s.Exclude.Match(in("a/vendor")) && s.Exclude.Match(in("build/out")) && !s.Exclude.Match(in("a/build/out")),
			"a code everywhere":           s.Ignore.Match(hclmerge.CodeGuessedKind, ""),
			"a code in the files of glob": s.Ignore.Match(hclmerge.CodeWaiverWidened, in("modules/legacy/a/main.tf")),
			"and in no others":            !s.Ignore.Match(hclmerge.CodeWaiverWidened, in("main.tf")) && !s.Ignore.Match(hclmerge.CodeWaiverWidened, ""),
		} {
			if !holds {
				t.Errorf("%s: got %+v", what, s)
			}
		}
	}
}

func TestAFlagWinsAndListsAddUp(t *testing.T) {
	s := New()
	must(t, s.Dialect.Set("terraform"))
	must(t, s.Without.Set("a_*"))
	s.Schemas = "flag.json"
	_, err := read(t, &s, "dialect = \"opentofu\"\nwithout = [\"b_*\"]\nschemas = \"file.json\"")
	if err != nil || s.Dialect.Value != "terraform" || s.Schemas != "flag.json" || !slices.Equal(s.Without, Globs{"a_*", "b_*"}) {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestAFaultIsReportedAtItsLine(t *testing.T) {
	for text, want := range map[string]string{
		`dialekt = "x"`:                      `:2,.*Did you mean "dialect"`,
		`fail_on = "always"`:                 `:2,.*one of error, warning, never`,
		"ignore = [\n\"near-miss\",\n\"x\"]": `:4,.*no code "x"`,
		`without = "a"`:                      `:2,.*list`,
		`exclude = ["["]`:                    `:2,.*malformed`,
		`causes = null`:                      `:2,.*null`,
		`causes = var.x`:                     `:2,.*Variables`,
		`run {}`:                             `:2,.*block`,
		`causes = `:                          `:2,.*expression`,
	} {
		s := New()
		if _, err := read(t, &s, "\n"+text); err == nil || !regexp.MustCompile(`\.tfoverlay\.hcl`+want).MatchString(err.Error()) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestFindStopsAtTheTopOfTheWorkTree(t *testing.T) {
	top := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(top, "a", "b", "c"), 0o700))
	must(t, os.WriteFile(filepath.Join(top, "a", ".tfoverlay.hcl"), nil, 0o600))
	t.Chdir(filepath.Join(top, "a", "b", "c"))
	for _, c := range [][2]string{{".", "../../.tfoverlay.hcl"}, {"a/b", ""}} {
		must(t, os.Mkdir(filepath.Join(top, c[0], ".git"), 0o700))
		if got := filepath.ToSlash(Find()); got != c[1] {
			t.Errorf("with .git in %s: got %q", c[0], got)
		}
	}
}

func TestAnAbsoluteGlobMayGoThroughALink(t *testing.T) {
	dir, err := disk.RealPath(t.TempDir())
	must(t, err)
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir, link); err != nil {
		t.Skip("needs links:", err)
	}
	var g Globs
	if must(t, g.Set(filepath.Join(link, "*.tf"))); !g.Match(filepath.Join(dir, "a.tf")) {
		t.Errorf("%q does not match", g)
	}
}

// A stored settings file may name any code that a release has had.
func TestIgnoreTakesEveryReleasedCode(t *testing.T) {
	const released = `unreadable encoding syntax limit unknown-block dialect-needed missing-base incomplete-base not-overridable duplicate
		invalid-value invalid-default no-home internal no-effect repetition-conflict inexact unknown-argument guessed-kind mixed-kinds
		block-in-json over-budget near-miss stale-module waiver-dropped waiver-widened outside-view dialect-unset unmatched-path
		unmapped-report not-written`
	for code := range strings.FieldsSeq(released) {
		must(t, Ignores{}.Set(code))
	}
}

func TestAGlobMatchesNothingAboveItsStart(t *testing.T) {
	s, start := New(), filepath.Join(t.TempDir(), "test", "repo")
	must(t, s.Without.Set("**/test/**"))
	s.StartAt(start)
	if s.Without.Match(filepath.Join(start, "override.tf")) || !s.Without.Match(filepath.Join(start, "a", "test", "override.tf")) {
		t.Errorf("got %q", s.Without)
	}
}
