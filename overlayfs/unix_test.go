//go:build unix

package overlayfs_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/spf13/afero"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func TestSpecialFilesHangNothing(t *testing.T) {
	for kind, create := range map[string]func(name string) error{
		"pipe":   func(name string) error { return syscall.Mkfifo(name, 0o666) },
		"device": func(name string) error { return os.Symlink("/dev/zero", name) },
		"loop":   func(name string) error { return os.Symlink(filepath.Base(name), name) },
	} {
		for name, main := range map[string]string{"x.tf": local("a", "over") + "\nprovider \"p\" {}\n", "x_override.tf": local("a", "base")} {
			t.Run(kind+"/"+name, func(t *testing.T) {
				dir := onDisk(t, map[string]string{"main.tf": local("a", "base"), "override.tf": local("a", "over") + `provider "p" {}`})
				must(t, create(filepath.Join(dir, name)))
				view := overlayfs.New(os.DirFS(dir))
				wantCodes(t, view.Diagnostics("."), name+" unreadable")
				if got, err := view.ReadFile("main.tf"); string(got) != main {
					t.Errorf("main.tf is %q, %v", got, err)
				}
				if _, err := view.ReadFile(name); err == nil {
					t.Error("it can be read")
				}
				_, err := afero.ReadDir(overlayfs.NewAfero(afero.NewOsFs()), dir)
				must(t, err)
			})
		}
	}
}

func TestSpecialFilesAreReportedWithoutOverrides(t *testing.T) {
	for kind, create := range map[string]func(name string) error{
		"pipe":              func(name string) error { return syscall.Mkfifo(name, 0o666) },
		"broken link":       func(name string) error { return os.Symlink("missing", name) },
		"link to directory": func(name string) error { return os.Symlink(".", name) },
	} {
		for _, name := range []string{"config.tf", "config.tf.json", "config.tofu"} {
			t.Run(kind+"/"+name, func(t *testing.T) {
				dir := t.TempDir()
				must(t, create(filepath.Join(dir, name)))
				wantCodes(t, overlayfs.New(os.DirFS(dir)).Diagnostics("."), name+" unreadable")
				wantCodes(t, overlayfs.New(os.DirFS(dir), overlayfs.WithNative()).Diagnostics("."), name+" unreadable")
			})
		}
	}
}
