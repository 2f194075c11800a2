// Package revision asks git for the configuration files of a commit and of the work tree. It
// changes nothing in the repository. Its names have slashes, and start at the directory asked about.
package revision

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

func git(dir, input string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if reason, _, _ := strings.Cut(stderr.String(), "\n"); err != nil && reason != "" {
		err = errors.New("git: " + strings.TrimPrefix(reason, "fatal: "))
	}
	return string(out), err
}

// isWanted reports whether a name is that of a configuration file outside hidden directories.
func isWanted(name string) bool {
	return hclmerge.IsConfig(path.Base(name)) && !strings.Contains("/"+name, "/.")
}

// Files returns the text of each configuration file that a commit has under dir. It follows
// links within the commit. It also returns the submodules, whose files it does not have.
func Files(dir, ref string) (files map[string][]byte, submodules []string, err error) {
	shallow, err := git(dir, "", "rev-parse", "--is-shallow-repository")
	if err != nil {
		return nil, nil, err
	}
	commit, err := git(dir, "", "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil && strings.TrimSpace(shallow) == "true" {
		return nil, nil, fmt.Errorf("this clone is shallow, and has no commit %q; fetch it, or clone with the whole history", ref)
	} else if err != nil {
		return nil, nil, fmt.Errorf("git knows no commit %q; check the spelling, or fetch it", ref)
	}
	commit = strings.TrimSpace(commit)
	listing, err := git(dir, "", "ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, nil, err
	}
	var names []string
	var requests strings.Builder
	for line := range strings.SplitSeq(listing, "\x00") {
		details, name, _ := strings.Cut(line, "\t")
		switch fields := strings.Fields(details); { // the mode, the type and the hash
		case len(fields) == 3 && fields[1] == "commit":
			submodules = append(submodules, name)
		case len(fields) != 3 || !isWanted(name):
		case fields[0] == "120000" && !strings.Contains(name, "\n"):
			names = append(names, name)
			requests.WriteString(commit + ":./" + name + "\n")
		default:
			names = append(names, name)
			requests.WriteString(fields[2] + "\n")
		}
	}
	answers, err := git(dir, requests.String(), "cat-file", "--batch=%(objecttype) %(objectsize)", "--follow-symlinks")
	if err != nil {
		return nil, nil, err
	}
	files, err = readBatch(bufio.NewReader(strings.NewReader(answers)), names)
	return files, submodules, err
}

// readBatch reads what "git cat-file --batch" prints for some names.
func readBatch(r *bufio.Reader, names []string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, name := range names {
		var kind string
		var size int
		_, err := fmt.Fscanln(r, &kind, &size)
		text := make([]byte, size+1) // A line end follows it.
		if err == nil {
			_, err = io.ReadFull(r, text)
		}
		if err != nil {
			return nil, fmt.Errorf("git cannot read %s in that commit; fetch it", name)
		}
		if kind == "blob" { // Otherwise it is a link that leads out of the commit, or to nothing.
			files[name] = text[:size]
		}
	}
	return files, nil
}

// WorkTree returns the configuration files under dir that a commit could have, and the override
// files that git ignores. Some of the former may have been deleted.
func WorkTree(dir string) (names, ignored []string, err error) {
	list := func(args ...string) (names []string) {
		out, failure := git(dir, "", append([]string{"ls-files", "-z", "--others", "--exclude-standard"}, args...)...)
		err = errors.Join(err, failure)
		return slices.DeleteFunc(strings.Split(out, "\x00"), func(name string) bool { return !isWanted(name) })
	}
	names, ignored = list("--cached"), list("--ignored", "--directory")
	return names, slices.DeleteFunc(ignored, func(name string) bool { return !hclmerge.IsOverride(path.Base(name)) }), err
}
