// Package revision asks git about a work tree and its past. It changes nothing in the repository,
// and runs no hook.
package revision

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// git runs git in a directory, with some more variables, and returns its output.
func git(dir string, env []string, input string, args ...string) (string, error) {
	settings := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false"}
	cmd := exec.Command("git", append(settings, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(input), &stderr
	// Git sets GIT_DIR for a hook. With that alone, it would take dir for the top of the work tree.
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_DIR=") && os.Getenv("GIT_WORK_TREE") == ""
	}), env...)
	out, err := cmd.Output()
	if reason, _, _ := strings.Cut(stderr.String(), "\n"); err != nil && reason != "" {
		err = errors.New("git: " + strings.TrimPrefix(reason, "fatal: "))
	}
	return string(out), err
}

// split returns the records in the output of a command with -z.
func split(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// Ignored returns those of some real paths that git ignores and does not track. Where git cannot
// say, as outside a work tree, it ignores nothing.
func Ignored(paths []string) map[string]bool {
	byTop, ignored := map[string][]string{}, map[string]bool{}
	for _, p := range paths {
		top := disk.WorkTree(filepath.Dir(p))
		if name, _ := disk.Within(top, p); top != "" {
			byTop[top] = append(byTop[top], "./"+name+"\x00")
		}
	}
	for top, names := range byTop {
		// With the index, git would go through all of it for each path.
		matched, _ := git(top, nil, strings.Join(names, ""), "check-ignore", "--no-index", "-z", "--stdin")
		if matched == "" {
			continue
		}
		for _, name := range split(matched) {
			ignored[filepath.Join(top, name)] = true
		}
		tracked, _ := git(top, nil, "", "ls-files", "-z")
		for _, name := range split(tracked) {
			delete(ignored, filepath.Join(top, name))
		}
	}
	return ignored
}
