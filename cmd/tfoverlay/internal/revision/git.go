// Package revision asks git about a work tree and its past. It changes nothing in the repository,
// and runs no hook.
package revision

import (
	"bytes"
	"errors"
	"fmt"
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
		top := disk.WorkTree(p)
		if name, _ := disk.Within(top, p); top != "" && top != p { // What a repository around it ignores is no matter.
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

// MergeBase returns the top of the work tree that holds a real directory, and the commit at which
// HEAD left a ref.
func MergeBase(dir, ref string) (top, commit string, err error) {
	facts, err := git(dir, nil, "", "rev-parse", "--is-shallow-repository", "--show-cdup")
	if err != nil {
		return "", "", fmt.Errorf("%w; run this in a clone of the repository", err)
	}
	isShallow, up, _ := strings.Cut(strings.TrimSpace(facts), "\n")
	commit, err = git(dir, nil, "", "merge-base", "--end-of-options", ref, "HEAD")
	switch {
	case err == nil:
	case isShallow == "true":
		err = fmt.Errorf("this clone is shallow, and lacks the commit at which HEAD left %q; run git fetch --unshallow origin, or on GitHub check out with fetch-depth: 0", ref)
	case errors.As(err, new(*exec.ExitError)): // It has no message for this.
		err = fmt.Errorf("%q and HEAD have no commit in common; name the branch that this one will be merged into", ref)
	default:
		err = fmt.Errorf("git knows no commit %q, or none at HEAD; check the spelling, or fetch it", ref)
	}
	return filepath.Join(dir, up), strings.TrimSpace(commit), err
}

// Sparse returns the real paths of the files that a sparse checkout leaves off the disk.
func Sparse(top string) map[string]bool {
	files := map[string]bool{}
	if isSparse, _ := git(top, nil, "", "config", "--bool", "core.sparseCheckout"); isSparse == "true\n" {
		listing, _ := git(top, nil, "", "ls-files", "-z", "-t")
		for _, line := range split(listing) {
			if name, ok := strings.CutPrefix(line, "S "); ok {
				files[filepath.Join(top, name)] = true
			}
		}
	}
	return files
}
