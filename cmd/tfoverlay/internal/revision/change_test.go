//go:build unix

package revision

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/need"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shell runs a script in a new directory, and returns the real path of that directory.
func shell(t *testing.T, script string) string {
	t.Helper()
	need.Program(t, "git")
	dir, err := disk.RealPath(t.TempDir())
	must(t, err)
	const prelude = `git() { command git -c user.name=t -c user.email=t@example.com -c protocol.file.allow=always "$@"; }
		commit() { git add -A; git commit -q --allow-empty -m test; }
	`
	cmd := exec.Command("sh", "-ec", prelude+script)
	cmd.Dir = dir
	cmd.Env = append(disk.WithoutRepository(os.Environ()), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s\n%s", err, script, out)
	}
	return dir
}

// filesOf describes each file and symlink of a tree, and what is read through it.
func filesOf(t *testing.T, tree fs.FS, withGit bool) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(tree, ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() || !withGit && slices.Contains(strings.Split(name, "/"), ".git") {
			return err
		}
		info, err := e.Info()
		if err != nil {
			return err
		}
		target, _ := fs.ReadLink(tree, name)
		text, _ := fs.ReadFile(tree, name)
		files[name] = fmt.Sprintf("%v %q %q", info.Mode()&(fs.ModeType|0o100), target, text)
		return nil
	}))
	return files
}

// randomEdits returns shell commands that edit the current directory. Any of them may fail.
func randomEdits(r *rand.Rand, n int) string {
	names := []string{"a", "b.tf", "d", "d/a", "d/e", "d/e/f.tf", "'g h'", "c.txt", "d/é"}
	edits := []string{
		"echo N >> X", "echo N >> X", "chmod +x X", "rm -rf X", "mv X Y",
		"rm -rf X; mkdir -p $(dirname X); echo N > X",
		"rm -rf X; mkdir -p X; echo N > X/a",
		"rm -rf X; ln -s Y X",
		"rm -rf X; ln -s ../Y X",
	}
	var script strings.Builder
	for range n {
		fill := strings.NewReplacer("N", fmt.Sprint(r.Int()), "X", names[r.IntN(len(names))], "Y", names[r.IntN(len(names))])
		// An edit through a symlink could leave the repository, so each starts by removing those on its way.
		edit := fill.Replace("for p in d d/e X; do [ ! -L \"$p\" ] || rm \"$p\"; done; " + edits[r.IntN(len(edits))])
		fmt.Fprintf(&script, "(%s) 2>/dev/null || true\n", edit)
	}
	return script.String()
}

// randomHistory returns a script that makes the repository "work" with a change since the tag "old",
// and a real checkout of that tag in "want".
func randomHistory(r *rand.Rand) string {
	pick := func(scripts ...string) string { return scripts[r.IntN(len(scripts))] + "\n" }
	inSubmodule := "(cd sub\n" + randomEdits(r, 3) + pick("", "git add -A", "commit") + ")"
	return "git init -q lib; cd lib; echo 1 > keep\n" + randomEdits(r, 5) + "commit; cd ..\n" +
		"git init -q work; cd work; git submodule -q add ../lib sub; echo '*.txt eol=crlf' > .gitattributes\n" +
		randomEdits(r, 12) + "commit; git tag old; git clone -q --recurse-submodules \"$PWD\" ../want\n" +
		"git ls-files -z '*.txt' | xargs -0 rm -f; git checkout -q .\n" + // These now get their CRLF.
		randomEdits(r, 3) + pick("", "commit") +
		pick(inSubmodule, inSubmodule, "git mv sub moved", "git rm -qf sub", "git submodule -q add ../lib second", "git clone -q ../lib nested") +
		pick("", "", "echo '*.tf eol=crlf' > .gitattributes") +
		randomEdits(r, 3) + pick("", "git add -A 2>/dev/null", "commit 2>/dev/null")
}

func TestTheBaseIsWhatGitWouldCheckOut(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			script := randomHistory(rand.New(rand.NewPCG(seed, 0)))
			dir := shell(t, script)
			work := filepath.Join(dir, "work")
			untouched := filesOf(t, os.DirFS(work), true)
			change, err := Compare(work, "old", t.TempDir(), Options{})
			must(t, err)

			base := change.Base.FS(work)
			want := filesOf(t, os.DirFS(filepath.Join(dir, "want")), false)
			if diff := cmp.Diff(want, filesOf(t, base, false)); diff != "" {
				t.Errorf("%s\n(-checkout +base):\n%s", script, diff)
			}
			if diff := cmp.Diff(untouched, filesOf(t, os.DirFS(work), true)); diff != "" {
				t.Errorf("the repository has changed (-before +after):\n%s", diff)
			}
			checkFS(t, change, work, want)
		})
	}
}

// checkFS runs fstest on the base. That refuses a broken symlink in any file system, so those go first.
func checkFS(t *testing.T, change *Change, top string, want map[string]string) {
	t.Helper()
	var expected []string
	for _, name := range slices.Sorted(maps.Keys(want)) {
		file := filepath.Join(top, name)
		if _, err := change.Base.Stat(file); err == nil {
			expected = append(expected, name)
			continue
		}
		change.Base.Replace(file)
		must(t, os.RemoveAll(change.Base.Staged(file)))
	}
	change.Base.Replace(filepath.Join(top, ".git")) // It is large, and fstest is slow.
	must(t, fstest.TestFS(change.Base.FS(top), expected...))
}

func TestOnlyChangedFilesGoThroughFilters(t *testing.T) {
	top := shell(t, `git init -q; echo '*.zip filter=big
		*.bin filter=lfs
		*.tf filter=crypt' > .gitattributes
		echo 'tr a-z n-za-m' > crypt.sh; git config filter.crypt.clean 'sh crypt.sh'; git config filter.crypt.smudge 'sh crypt.sh'
		echo old | tee a.zip a.bin > a.tf; commit
		git config filter.big.clean cat; git config filter.big.smudge false; git config filter.big.required true
		git config filter.lfs.process false; git config filter.lfs.required true
		touch -t 200001010000 a.zip; echo new | tee a.bin > a.tf`)
	change, err := Compare(top, "HEAD", t.TempDir(), Options{})
	must(t, err)
	for _, name := range []string{"a.zip", "a.bin", "a.tf"} {
		if got := string(change.Base.ReadRegular(filepath.Join(top, name))); got != "old\n" {
			t.Errorf("%s holds %q", name, got)
		}
	}
	if len(change.Files) != 2 {
		t.Errorf("got %v, want a.bin and a.tf", change.Files)
	}
}

func TestAFilterThatFailsIsAnErrorWithItsMessage(t *testing.T) {
	top := shell(t, `git init -q; echo 'a filter=f' > .gitattributes; echo old > a; commit; echo new > a
		git config filter.f.clean cat; git config filter.f.smudge 'echo no key >&2; false'; git config filter.f.required true`)
	if _, err := Compare(top, "HEAD", t.TempDir(), Options{}); err == nil || !strings.Contains(err.Error(), "no key") {
		t.Errorf("got %v", err)
	}
}

func TestIgnoredAndKeptFilesAreAsOnDisk(t *testing.T) {
	top := shell(t, `git init -q; echo ignored > .gitignore; echo old | tee rule > deleted-rule; commit
		echo new | tee rule ignored untracked > untracked-rule; rm deleted-rule`)
	keeps := func(f File) bool { return strings.HasSuffix(f.Path, "rule") }
	change, err := Compare(top, "HEAD", t.TempDir(), Options{Keeps: keeps})
	must(t, err)
	for name, want := range map[string]string{"rule": "new\n", "untracked-rule": "new\n", "deleted-rule": "", "ignored": "new\n", "untracked": ""} {
		if got := string(change.Base.ReadRegular(filepath.Join(top, name))); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if len(change.NotUndone) != 3 || !change.Ignores(filepath.Join(top, "ignored")) || change.Ignores(filepath.Join(top, "untracked")) {
		t.Errorf("got %+v", change)
	}
}

func TestLFSFilesAreReadWithoutTheFilter(t *testing.T) {
	pointer := func(text string) string {
		return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(text)), len(text))
	}
	oid := fmt.Sprintf("%x", sha256.Sum256([]byte("local")))
	objects := ".git/lfs/objects/" + oid[:2] + "/" + oid[2:4]
	top := shell(t, fmt.Sprintf(`git init -q; printf '%s' > same; printf '%s' > local; printf '%s' > remote; commit
		mkdir -p %s; printf local > %[4]s/%s; printf same > same; printf new | tee local > remote`,
		pointer("same"), pointer("local"), pointer("remote"), objects, oid))
	change, err := Compare(top, "HEAD", t.TempDir(), Options{})
	must(t, err)
	for name, want := range map[string]string{"same": "same", "local": "local", "remote": pointer("remote")} {
		if got := string(change.Base.ReadRegular(filepath.Join(top, name))); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if len(change.Files) != 2 || change.Base.Replaces(filepath.Join(top, "same")) {
		t.Errorf("got %v, want local and remote", change.Files)
	}
}
