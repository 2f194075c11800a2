//go:build unix

package twin

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The tree that the scripts work on. The command starts in m, so the files beside m are links to
// disk in the twin. Each file has one name that the scripts use, since two names of one file are
// two files in the twin.
const tree = `mkdir sub ../far; for f in a b sub/c private ../up ../far/d ../target ../hard; do echo "$f" > $f; done
	chmod 600 private; chmod 775 b; ln -s ../target link; ln ../hard hard; ln -s sub dirlink; ln -s nowhere broken; touch -r a b`

var names = strings.Fields("a b sub/c sub/new private link hard fresh made/deep/file ../up ../far/d ../new")

// randomScript returns file operations. None deletes a name for good, since that does not reach the disk.
func randomScript(r *rand.Rand) string {
	script := "mkdir -p made/deep\n"
	for i := range 1 + r.IntN(6) {
		operations := []string{
			"echo N > X", "echo N >> X", "rm -f X; echo N > X", "echo N > X.tmp; mv -f X.tmp X", "touch X", "chmod 600 X", "chmod u+x X",
			"cat Y > X.tmp; mv -f X.tmp X", "test -e Y && cp -p Y X", "rm -f X; ln -s /dev/null/N X", "rm -f X; echo N > X; chmod 400 X; chmod u+w X",
			"chmod 750 sub", "mkdir -m 700 dirN", "rm -f dirlink; ln -s made dirlink", "rm -f broken; mkdir -p broken; echo N > broken/f",
			"mkdir -p modN/in; echo '# N' > modN/in/main.tf; echo N > modN/README",
		}
		script += strings.NewReplacer("N", fmt.Sprint(i), "X", names[r.IntN(len(names))], "Y", names[r.IntN(len(names))]).Replace(operations[r.IntN(len(operations))]) + "\n"
	}
	return script + "true"
}

// snapshot returns the mode of each entry around the current directory, with its text or target.
func snapshot(t *testing.T) map[string]string {
	t.Helper()
	entries := map[string]string{}
	must(t, filepath.WalkDir("..", func(name string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := e.Info()
		content, _ := os.Readlink(name)
		if e.Type().IsRegular() {
			text, _ := os.ReadFile(name)
			content = string(text)
		}
		if err == nil {
			entries[name] = fmt.Sprint(info.Mode(), content)
		}
		return err
	}))
	return entries
}

func TestARandomScriptLeavesTheSameTreeAsWithoutATwin(t *testing.T) {
	for seed := range uint64(100) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			script := randomScript(rand.New(rand.NewPCG(seed, 0)))
			module(t, tree)
			sh(t, "set +e\n"+script)
			want := snapshot(t)
			module(t, tree)
			tr := start(t, "sh", "-c", script)
			must(t, tr.collect())
			if diff := cmp.Diff(want, snapshot(t)); diff != "" || len(tr.codes) > 0 {
				t.Errorf("%s\nhas the warnings %q, and differs:\n%s", script, tr.codes, diff)
			}
		})
	}
}
