// Package revision asks git about a work tree and its past. It changes nothing in the repository,
// runs no hook, and downloads no LFS object.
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

// settings are given to every git command. The LFS filter is turned off altogether, because it
// writes to the repository even when it downloads nothing.
var settings = []string{
	"core.hooksPath=" + os.DevNull,
	"core.fsmonitor=false",
	"core.splitIndex=false",
	"core.sparseCheckout=false",
	"index.sparse=false",
	"diff.autoRefreshIndex=true",
	"filter.lfs.process=",
	"filter.lfs.clean=",
	"filter.lfs.smudge=",
	"filter.lfs.required=false",
}

// A client runs git in one directory.
type client struct {
	dir string
	env []string
}

// gitIn returns the client for a real directory.
//
// Git gives a hook environment variables such as GIT_INDEX_FILE. These variables describe the repository of the
// current directory, so they must not reach a submodule or any other repository.
func gitIn(dir string) client {
	cwd, _ := disk.RealPath(".") // If this fails, no repository counts as the hook's.
	env := os.Environ()
	if disk.WorkTree(dir) != disk.WorkTree(cwd) {
		return client{dir, disk.WithoutRepository(env)}
	}
	if os.Getenv("GIT_WORK_TREE") == "" { // With GIT_DIR alone, git would take dir for the top of the work tree.
		env = slices.DeleteFunc(env, func(variable string) bool { return strings.HasPrefix(variable, "GIT_DIR=") })
	}
	return client{dir, env}
}

// with returns a client that has more environment variables.
func (git client) with(variables ...string) client {
	return client{git.dir, slices.Concat(git.env, variables)}
}

// command returns a git command that has input on its stdin.
func (git client) command(input string, args ...string) *exec.Cmd {
	cmd := exec.Command("git")
	for _, setting := range settings {
		cmd.Args = append(cmd.Args, "-c", setting)
	}
	cmd.Args = append(cmd.Args, args...)
	cmd.Dir = git.dir
	cmd.Env = git.env
	cmd.Stdin = strings.NewReader(input)
	return cmd
}

// feed runs git with input on its stdin, and returns its stdout. If git fails with a message on stderr, the error
// holds the whole message.
func (git client) feed(input string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := git.command(input, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if reason := strings.TrimSpace(stderr.String()); err != nil && reason != "" {
		err = errors.New("git: " + strings.TrimPrefix(reason, "fatal: "))
	}
	return string(out), err
}

// line runs a git command that prints one line, and returns that line.
func (git client) line(args ...string) (string, error) {
	out, err := git.feed("", args...)
	return strings.TrimSuffix(out, "\n"), err
}

// records runs a git command that has the flag -z, and returns the records that it prints.
func (git client) records(args ...string) ([]string, error) {
	out, err := git.feed("", args...)
	return split(out), err
}

// split returns the records in the output of a git command with -z, which end in NUL bytes.
func split(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// Ignored returns the set of the given real paths that git ignores and does not track. If git cannot tell, as
// outside a work tree, a path counts as not ignored.
func Ignored(paths []string) map[string]bool {
	inputByTop := map[string][]string{}
	for _, p := range paths {
		top := disk.WorkTree(p)
		if top == "" || top == p { // It does not matter whether an outer repository ignores this one.
			continue
		}
		name, _ := disk.Within(top, p)
		inputByTop[top] = append(inputByTop[top], "./"+name+"\x00")
	}
	ignored := map[string]bool{}
	for top, input := range inputByTop {
		git := gitIn(top)
		// Without --no-index, git would search the whole index for each path. The tracked files are removed from
		// the result below instead.
		matched, _ := git.feed(strings.Join(input, ""), "check-ignore", "--no-index", "-z", "--stdin")
		if matched == "" {
			continue
		}
		for _, name := range split(matched) {
			ignored[filepath.Join(top, name)] = true
		}
		tracked, _ := git.records("ls-files", "-z")
		for _, name := range tracked {
			delete(ignored, filepath.Join(top, name))
		}
	}
	return ignored
}
