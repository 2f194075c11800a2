package export

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// These patterns find more than a parser would, which costs only a needless
// copy. And unlike hcl, they are safe on any file.
var (
	localSource = regexp.MustCompile(`source"?\s*[=:]\s*"(\.\.?(?:/[^"\n]*)?)"`)
	localPath   = regexp.MustCompile(`"(?:\$\{path\.(?:module|root|cwd)\}/([\w./ -]+)|([\w.-]+/[\w./ -]*))`)
)

// follow notes the local modules and other paths that a configuration file names.
func (j *Job) follow(file string, text []byte) {
	dir := path.Dir(file)
	for _, match := range localSource.FindAllSubmatchIndex(text, -1) {
		if commentedOut(text[max(match[0]-200, 0):match[0]]) {
			continue
		}
		source := string(text[match[2]:match[3]])
		name := path.Join(dir, source)
		if name == ".." || strings.HasPrefix(name, "../") {
			j.gap(Gap{file, fmt.Sprintf("the source %q is outside the root, so a scanner will not see it", source), true})
			continue
		}
		j.queue, j.uses[dir] = append(j.queue, name), append(j.uses[dir], name)
	}
	if len(j.Ignored) == 0 {
		return
	}
	for _, match := range localPath.FindAllSubmatch(text, -1) {
		if name := path.Join(dir, string(match[1])+string(match[2])); j.inIgnored(name) {
			j.queue = append(j.queue, name)
		}
	}
}

func commentedOut(before []byte) bool {
	line := bytes.TrimSpace(before[bytes.LastIndexByte(before, '\n')+1:])
	return bytes.HasPrefix(line, []byte("#")) || bytes.HasPrefix(line, []byte("//"))
}

func (j *Job) inIgnored(name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if j.Ignored[name] {
			return true
		}
	}
	return false
}

// Reached returns, once Run is done, the needed directories, and the local
// modules that they and those below them use.
func (j *Job) Reached() []string {
	var dirs []string
	add := func(name string) {
		resolved, err := RealPath(j.onDisk(name))
		name, inside := Within(j.Root, resolved)
		if info, missing := os.Stat(resolved); err == nil && inside && missing == nil && info.IsDir() && !slices.Contains(dirs, name) {
			dirs = append(dirs, name)
		}
	}
	for _, name := range j.Needed {
		add(name)
	}
	callers := slices.Sorted(maps.Keys(j.uses))
	for i := 0; i < len(dirs); i++ {
		for _, caller := range callers {
			if under(dirs[i], caller) {
				for _, name := range j.uses[caller] {
					add(name)
				}
			}
		}
	}
	return dirs
}

// Installed returns, once Run is done, the .terraform/modules at or below dir.
func (j *Job) Installed(dir string) (found []string) {
	for name := range j.whole {
		if strings.HasSuffix("/"+name, "/.terraform/modules") && under(dir, name) {
			found = append(found, name)
		}
	}
	slices.Sort(found)
	return found
}
