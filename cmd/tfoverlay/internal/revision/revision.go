package revision

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// isWanted reports whether a name is that of a configuration file outside hidden directories.
func isWanted(name string) bool {
	return hclmerge.IsConfig(path.Base(name)) && !strings.Contains("/"+name, "/.")
}

// Files returns the text of each configuration file that a commit has under dir. It follows
// links within the commit. It also returns the submodules, whose files it does not have.
func Files(dir, ref string) (files map[string][]byte, submodules []string, err error) {
	shallow, err := git(dir, nil, "", "rev-parse", "--is-shallow-repository")
	if err != nil {
		return nil, nil, err
	}
	commit, err := git(dir, nil, "", "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil && strings.TrimSpace(shallow) == "true" {
		return nil, nil, fmt.Errorf("this clone is shallow, and has no commit %q; fetch it, or clone with the whole history", ref)
	} else if err != nil {
		return nil, nil, fmt.Errorf("git knows no commit %q; check the spelling, or fetch it", ref)
	}
	commit = strings.TrimSpace(commit)
	listing, err := git(dir, nil, "", "ls-tree", "-r", "-z", commit)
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
	files, err = readObjects(dir, names, requests.String())
	return files, submodules, err
}

// readObjects returns the text of some files. Requests has a line for each, which names its object.
func readObjects(dir string, names []string, requests string) (map[string][]byte, error) {
	answers, err := git(dir, nil, requests, "cat-file", "--batch=%(objecttype) %(objectsize)", "--follow-symlinks")
	if err != nil {
		return nil, err
	}
	r := bufio.NewReader(strings.NewReader(answers))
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
			return nil, fmt.Errorf("git does not have the text of %s; fetch it", name)
		}
		if kind == "blob" { // Otherwise it is a link that leads out of the commit, or to nothing.
			files[name] = text[:size]
		}
	}
	return files, nil
}

// WorkTree returns the text of each configuration file under dir that a commit could have, and
// the override files that git ignores.
func WorkTree(dir string) (files map[string][]byte, ignored []string, err error) {
	listing, err := git(dir, nil, "", "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, nil, err
	}
	files = map[string][]byte{}
	var sparse []string // These are not checked out, which is not the same as deleted.
	var requests strings.Builder
	for line := range strings.SplitSeq(listing, "\x00") {
		status, name, _ := strings.Cut(line, " ")
		file := filepath.Join(dir, name)
		if !isWanted(name) {
			continue
		}
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			if files[name], err = os.ReadFile(file); err != nil {
				return nil, nil, err
			}
		} else if status == "S" && !strings.Contains(name, "\n") {
			sparse = append(sparse, name)
			requests.WriteString(":./" + name + "\n")
		}
	}
	staged, err := readObjects(dir, sparse, requests.String())
	if err != nil {
		return nil, nil, err
	}
	maps.Copy(files, staged)
	listing, err = git(dir, nil, "", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", "*override.t*")
	ignored = slices.DeleteFunc(strings.Split(listing, "\x00"), func(name string) bool { return !isWanted(name) || !hclmerge.IsOverride(path.Base(name)) })
	return files, ignored, err
}
