package twin

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// An argument is one of the command's, and the path that it may hold.
type argument struct {
	text   string
	prefix string      // up to and with an "=", if the path comes after one
	flag   string      // the flag whose value it may be
	name   string      // what the path leads to; "" if it is none
	info   fs.FileInfo // nil if that does not exist
}

func (a argument) path() string { return a.text[len(a.prefix):] }
func (a argument) isDir() bool  { return a.info != nil && a.info.IsDir() }
func (a argument) isFile() bool { return a.info != nil && a.info.Mode().IsRegular() }

// A Command is a program and its arguments, as the user gave them.
type Command struct {
	plan *export.Plan
	args []argument
	// Trees has the current directory, and the trees that the arguments name.
	Trees []string
	// Scanned has those directories that a report's paths may be relative to.
	Scanned []string
	// OfFiles has those of them that an argument names a file of.
	OfFiles map[string]bool
	// Mentioned has the directories of the scope that only a part of an argument
	// names, so that they may be scanned too.
	Mentioned []string
}

// AddScope adds to a plan the current directory, and what a command names.
func AddScope(plan *export.Plan, dir string, command []string) (*Command, error) {
	c := &Command{plan: plan, Trees: []string{dir}, OfFiles: map[string]bool{}}
	if err := plan.Add(dir); err != nil {
		return nil, err
	}
	subcommand := subcommandOf(command)
	for i, text := range command {
		a := parseArgument(plan, text)
		if a.prefix == "" && i > 1 && strings.HasPrefix(command[i-1], "-") && !strings.Contains(command[i-1], "=") && command[i-1] != "--" {
			a.flag = command[i-1]
		}
		if i == subcommand || namesNoPath.MatchString(a.flag) {
			a.name, a.info = "", nil
		}
		c.args = append(c.args, a)
		tree := a.name
		switch {
		case i == 0:
			continue
		case a.isFile() && hclmerge.IsConfig(path.Base(a.name)):
			tree = path.Dir(a.name)
		case !a.isDir() || !holdsConfig(plan, a.name):
			continue
		}
		if !namesNoScan.MatchString(a.flag) {
			c.addScanned(a, tree)
		} else if plan.IsSkipped(tree) {
			continue // To name node_modules as what to skip must not have it copied.
		}
		if !slices.Contains(c.Trees, tree) {
			c.Trees = append(c.Trees, tree)
		}
		if err := plan.Add(tree); err != nil {
			return nil, err
		}
	}
	c.findMentioned()
	return c, nil
}

func (c *Command) findMentioned() {
	for _, a := range c.args[1:] {
		if a.info != nil || namesNoPath.MatchString(a.flag) || namesNoScan.MatchString(a.flag) {
			continue
		}
		for _, word := range wordsWithin(a.text) {
			if name, ok := c.plan.NameOf(word); ok && c.plan.Dir(name) != nil && !slices.Contains(c.Mentioned, name) {
				c.Mentioned = append(c.Mentioned, name)
			}
		}
	}
}

func (c *Command) addScanned(a argument, dir string) {
	if !slices.Contains(c.Scanned, dir) {
		c.Scanned = append(c.Scanned, dir)
	}
	c.OfFiles[dir] = c.OfFiles[dir] || a.isFile()
}

func parseArgument(plan *export.Plan, text string) argument {
	a := argument{text: text}
	if _, err := os.Lstat(text); err != nil {
		if flag, _, found := strings.Cut(text, "="); found && !filepath.IsAbs(text) {
			a.prefix, a.flag = flag+"=", flag
		}
	}
	if a.path() == "" {
		return a
	}
	a.info, _ = os.Stat(a.path())
	resolve := a.path()
	// A link to a file is a file of the directory that holds the link.
	dir, file := filepath.Split(resolve)
	if a.isFile() {
		resolve = cmp.Or(dir, ".")
	}
	if name, ok := plan.NameOf(resolve); ok && a.isFile() {
		a.name = path.Join(name, file)
	} else if ok {
		a.name = name
	} else {
		a.info = nil
	}
	return a
}

// holdsConfig reports whether a tree has a configuration file.
func holdsConfig(plan *export.Plan, tree string) bool {
	entries, _ := os.ReadDir(plan.OnDisk(tree))
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() && hclmerge.IsConfig(e.Name()) }) ||
		slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
			name := path.Join(tree, e.Name())
			return e.IsDir() && !plan.Skips(name) && holdsConfig(plan, name)
		})
}

// inScope reports whether a name is in a directory of the scope, or would be if
// it were made.
func (c *Command) inScope(name string) bool {
	for ; c.plan.Dir(name) == nil; name = path.Dir(name) {
		if _, err := os.Lstat(c.plan.OnDisk(name)); name == "." || err == nil && (c.plan.Dir(path.Dir(name)) == nil || c.plan.Skips(name)) {
			return false
		}
	}
	return true
}
