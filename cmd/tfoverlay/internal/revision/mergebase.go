package revision

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// mergeBase returns the top of the work tree that holds the real directory dir, and the merge base of ref and
// HEAD.
func mergeBase(dir, ref string) (top, commit string, err error) {
	git := gitIn(dir)
	up, err := git.line("rev-parse", "--show-cdup")
	if err != nil && disk.WorkTree(dir) == "" {
		return "", "", fmt.Errorf("%w\nrun this in a clone of the repository", err)
	}
	if err != nil {
		return "", "", err
	}
	commit, err = git.line("merge-base", "--end-of-options", ref, "HEAD")
	if err != nil {
		return "", "", explainNoMergeBase(git, ref, err)
	}
	return filepath.Join(dir, up), commit, nil
}

// explainNoMergeBase adds the remedy to an error of git merge-base.
func explainNoMergeBase(git client, ref string, err error) error {
	advice := fmt.Errorf("git knows no commit %q, or none at HEAD; check the spelling, or fetch it", ref)
	// The error is still an ExitError only if git printed no message. merge-base fails in that way if there is no
	// common commit.
	isSilent := errors.As(err, new(*exec.ExitError))
	if isSilent {
		err = nil
		advice = fmt.Errorf("%q and HEAD have no commit in common; name the branch that this one will be merged into", ref)
	}
	if git.isShallow() {
		advice = fmt.Errorf("this clone is shallow, and lacks the commit at which HEAD left %q; "+
			"run git fetch --unshallow origin, or on GitHub check out with fetch-depth: 0", ref)
	}
	return errors.Join(advice, err)
}

func (git client) isShallow() bool {
	answer, _ := git.line("rev-parse", "--is-shallow-repository") // If git fails, the clone counts as complete.
	return strings.HasPrefix(answer, "true")
}
