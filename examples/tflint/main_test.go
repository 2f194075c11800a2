package main

import (
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/afero"
)

func TestLint(t *testing.T) {
	log.SetOutput(io.Discard)
	at := filepath.FromSlash
	for _, c := range []struct {
		why  string
		fsys afero.Fs
		want []string
	}{
		{"on disk, tflint drops the override's pins: one issue is false, and one misplaced", afero.NewOsFs(), []string{
			at("testdata/module/main.tf:5") + ": Missing version constraint for provider \"tls\" in `required_providers`",
			at("testdata/module/main.tf:9") + ": Missing version constraint for provider \"random\" in `required_providers`",
		}},
		{"in the view, only the true one is left, at its origin", newView(), []string{
			at("testdata/module/pins_override.tf:7") + ": Missing version constraint for provider \"random\" in `required_providers`",
		}},
	} {
		got, err := lint(c.fsys, "./testdata/module/")
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v", c.why, got, err)
		}
	}
}

func TestTofuFilesAreLinted(t *testing.T) {
	log.SetOutput(io.Discard)
	t.Chdir(t.TempDir())
	if err := os.WriteFile("main.tofu", []byte("terraform {\n  required_version = \">= 1\"\n}\nresource \"tls_private_key\" \"k\" {}\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	got, err := lint(newView(), ".")
	if err != nil || len(got) != 1 || !strings.HasPrefix(got[0], "main.tofu:4: ") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnIssueMayNameAFileThatDoesNotExist(t *testing.T) {
	log.SetOutput(io.Discard)
	t.Chdir(t.TempDir())
	for _, name := range []string{"variables.tf", "outputs.tf"} {
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	got, err := lint(newView(), ".")
	if err != nil || len(got) != 1 || !strings.Contains(got[0], "required_version") {
		t.Errorf("got %q, %v", got, err)
	}
}
