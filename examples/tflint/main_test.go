package main

import (
	"io"
	"log"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spf13/afero"

	"github.com/tfoverlay/tfoverlay/overlayfs"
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
		{"in the view, only the true one is left, at its origin", overlayfs.NewAfero(afero.NewOsFs()), []string{
			at("testdata/module/pins_override.tf:7") + ": Missing version constraint for provider \"random\" in `required_providers`",
		}},
	} {
		got, err := lint(c.fsys, "./testdata/module/")
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v", c.why, got, err)
		}
	}
}
