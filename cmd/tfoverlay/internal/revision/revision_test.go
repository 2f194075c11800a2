//go:build unix

package revision

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheFilesOfACommitAndOfTheWorkTree(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs git")
	}
	cmd := exec.Command("sh", "-ec", `git init -q; mkdir -p env/.hidden; echo shared > shared.tf; cd env
		echo a > 'é "a".tf'; echo b > .hidden/b.tf; echo c > notes.txt; ln -s ../shared.tf linked.tf; ln -s /nowhere out.tf
		git add ..; git update-index --add --cacheinfo 160000,1111111111111111111111111111111111111111,env/sub
		git -c user.name=t -c user.email=t@example.com commit -qm first
		echo 'my*' > .gitignore; mkdir my; touch new.tf my.tf my/override.tf
		git update-index --skip-worktree é*; rm é*`)
	cmd.Dir = t.TempDir()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	dir := filepath.Join(cmd.Dir, "env")
	t.Setenv("GIT_DIR", filepath.Join(cmd.Dir, ".git")) // So it is in a hook.

	files, submodules, err := Files(dir, "HEAD")
	want := map[string][]byte{`é "a".tf`: []byte("a\n"), "linked.tf": []byte("shared\n")}
	if diff := cmp.Diff(want, files) + cmp.Diff([]string{"sub"}, submodules); diff != "" || err != nil {
		t.Errorf("the commit: %v\n%s", err, diff)
	}
	files, ignored, err := WorkTree(dir)
	want["new.tf"] = []byte{}
	if diff := cmp.Diff(want, files) + cmp.Diff([]string{"my/override.tf"}, ignored); diff != "" || err != nil {
		t.Errorf("the work tree: %v\n%s", err, diff)
	}
	if _, _, err := Files(dir, "--all"); err == nil {
		t.Error("a flag passed for a commit")
	}
}
