package export

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// WorkTree returns the top of the git work tree that holds dir, or "".
func WorkTree(dir string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// IgnoredTrees returns the topmost directories below root that git ignores. If
// git cannot say there are none, and the export is only the slower for it.
func IgnoredTrees(root string) map[string]bool {
	var candidates bytes.Buffer
	for _, name := range git(root, nil, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") {
		if dir, ok := strings.CutSuffix(name, "/"); ok && dir != "." {
			candidates.WriteString("./" + dir + "\x00")
		}
	}
	// The list also has the directories that merely hold only ignored files.
	ignored := map[string]bool{}
	if candidates.Len() > 0 {
		for _, dir := range git(root, candidates.Bytes(), "check-ignore", "-z", "--stdin") {
			ignored[strings.TrimPrefix(dir, "./")] = true
		}
	}
	return ignored
}

func git(dir string, input []byte, args ...string) []string {
	// A repository's own settings could name a program for fsmonitor to run.
	cmd := exec.Command("git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir, cmd.Stdin = dir, bytes.NewReader(input)
	out, err := cmd.Output()
	if err != nil {
		return nil
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}
