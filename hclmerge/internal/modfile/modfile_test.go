package modfile

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func entriesOf(names ...string) map[string]fs.FileMode {
	entries := map[string]fs.FileMode{}
	for _, name := range names {
		entries[name] = 0
		if dir, ok := strings.CutSuffix(name, "/"); ok {
			delete(entries, name)
			entries[dir] = fs.ModeDir
		}
	}
	return entries
}

func TestNames(t *testing.T) {
	const override, primary, other = "override", "primary", ""
	for name, want := range map[string][2]string{ // To Terraform, and to OpenTofu.
		"override.tf":          {override, override},
		"override.tf.json":     {override, override},
		"a_override.tf":        {override, override},
		"_override.tf":         {override, override},
		"a.b_override.tf.json": {override, override},
		"override.tofu":        {other, override},
		"a_override.tofu.json": {other, override},
		"main.tf":              {primary, primary},
		"main.tf.json":         {primary, primary},
		"main.tofu":            {other, primary},
		"Override.tf":          {primary, primary},
		"a-override.tf":        {primary, primary},
		"myoverride.tf":        {primary, primary},
		"a.override.tf":        {primary, primary},
		"overrides.tf":         {primary, primary},
		"override_versions.tf": {primary, primary},
		"override.tf.tf":       {primary, primary},
		"override.TF":          {other, other},
		"override.json":        {other, other},
		"override.tfvars":      {other, other},
		"override.tf~":         {other, other},
		"#override.tf#":        {other, other},
		".a_override.tf":       {other, other},
		".tf":                  {other, other},
		".json":                {other, other},
		"":                     {other, other},
	} {
		for i, dialect := range []Dialect{Terraform, OpenTofu} {
			roles, got := Classify(entriesOf(name), dialect), other
			if len(roles.Overrides) > 0 {
				got = override
			} else if len(roles.Primaries) > 0 {
				got = primary
			}
			if got != want[i] {
				t.Errorf("to %s, %q is %q and not %q", dialect, name, got, want[i])
			}
		}
		if IsConfig(name) != (want[1] != other) || IsOverride(name) != (want[1] == override) {
			t.Errorf("%q: IsConfig is %v, and IsOverride %v", name, IsConfig(name), IsOverride(name))
		}
	}
}

func TestClassify(t *testing.T) {
	entries := entriesOf("b.tf", "b.tofu", "b.tf.json", "B.tf", "c.tf", "c.tofu/", "z_override.tf", "override.tf", "x_override.tf/")
	overrides := []string{"override.tf", "z_override.tf"}
	for dialect, want := range map[Dialect]Roles{
		0:         {Primaries: []string{"B.tf", "b.tf", "b.tf.json", "c.tf"}, Overrides: overrides, Undecided: "b.tofu"},
		Terraform: {Primaries: []string{"B.tf", "b.tf", "b.tf.json", "c.tf"}, Overrides: overrides, Unread: []string{"b.tofu"}, Dialect: Terraform},
		OpenTofu:  {Primaries: []string{"B.tf", "b.tf.json", "b.tofu", "c.tf"}, Overrides: overrides, Unread: []string{"b.tf"}, Dialect: OpenTofu},
	} {
		if diff := cmp.Diff(want, Classify(entries, dialect)); diff != "" {
			t.Errorf("dialect %d (-want +got):\n%s", dialect, diff)
		}
	}
}

func TestTofuFilesAloneAreOpenTofus(t *testing.T) {
	entries := entriesOf("a.tofu", "b.tofu.json", "override.tofu", "dir.tf/", ".hidden.tf", "a.tfvars")
	want := Roles{Primaries: []string{"a.tofu", "b.tofu.json"}, Overrides: []string{"override.tofu"}, Dialect: OpenTofu}
	if diff := cmp.Diff(want, Classify(entries, 0)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestANewHomeIsNotShadowed(t *testing.T) {
	entries := map[string]fs.FileMode{"main.tofu": fs.ModeSymlink, "override.tofu": 0}
	if name, isNew := Classify(entries, 0).Home(entries); name != "main_2.tf" || !isNew {
		t.Errorf("got %s, %t", name, isNew)
	}
}

func TestHome(t *testing.T) {
	for want, names := range map[string][]string{
		"b.tf":          {"a.tf", "b.tf", "c.tf.json"},
		"b.tf.json":     {"a.tf.json", "b.tf.json"},
		"new main.tf":   {"override.tf"},
		"new main_3.tf": {"main.tf/", "main_2.tf/"},
	} {
		entries := entriesOf(names...)
		got, isNew := Classify(entries, Terraform).Home(entries)
		if isNew {
			got = "new " + got
		}
		if got != want {
			t.Errorf("%v: got %s, want %s", names, got, want)
		}
	}
}
