// Package export writes a view to disk, for programs that read only real files.
package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// A Job is one export. Its names are paths in the view.
type Job struct {
	View *overlayfs.FS
	Root string // the real path of the directory that View shows

	// Ignored directories are left out, but for what a module may need of them.
	Ignored map[string]bool
	// Needed paths are written even if they are in an ignored directory.
	Needed   []string
	Progress func() // is called for each file, if set

	// Gaps is what Run could not write as it is.
	Gaps []Gap

	out     string
	queue   []string            // paths that must be there in the end
	written map[string]bool     // files, links, and directories that were made
	whole   map[string]bool     // directories that were walked in full
	uses    map[string][]string // the local modules that each directory calls
}

// A Gap is something that the export lacks.
type Gap struct {
	Name, Reason string
	Outside      bool // a larger root would hold it
}

// A share is how much of a directory is written.
type share int

const (
	everything share = iota
	modulesAndVariables
	onlyVariables
)

// Run writes the view to the directory out, which it makes if need be.
func (j *Job) Run(ctx context.Context, out string) error {
	j.out, j.queue = out, slices.Clone(j.Needed)
	j.written, j.whole, j.uses = map[string]bool{}, map[string]bool{}, map[string][]string{}
	err := j.directory(ctx, ".", everything)
	for i := 0; err == nil && i < len(j.queue); i++ {
		name, inside := j.resolve(j.queue[i])
		if !inside || omitted(name) {
			continue
		}
		// A path that a module only seems to name need not exist.
		if info, missing := j.View.Lstat(name); missing == nil {
			err = j.entry(ctx, name, info.Mode().Type(), everything)
		}
	}
	return err
}

// Wrote reports whether the export has an entry of the given name.
func (j *Job) Wrote(name string) bool { return j.written[name] }

// resolve returns the path in the view that name leads to, once the links among
// its directories are followed.
func (j *Job) resolve(name string) (resolved string, inside bool) {
	dir, err := RealPath(j.onDisk(path.Dir(name)))
	if err != nil {
		return "", false
	}
	return Within(j.Root, filepath.Join(dir, path.Base(name)))
}

func (j *Job) onDisk(name string) string { return filepath.Join(j.Root, filepath.FromSlash(name)) }
func (j *Job) inCopy(name string) string { return filepath.Join(j.out, filepath.FromSlash(name)) }

// omitted reports whether name is, or is in, a tree that is never exported.
func omitted(name string) bool {
	name = "/" + name + "/"
	return strings.Contains(name, "/.git/") || strings.Contains(name, "/.terraform/providers/")
}

func (j *Job) entry(ctx context.Context, name string, mode fs.FileMode, s share) error {
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted")
	case mode.IsDir():
		return j.directory(ctx, name, s)
	case j.written[name]:
		return nil
	case mode.IsRegular():
		return j.file(ctx, name)
	case mode&fs.ModeSymlink != 0:
		return j.link(ctx, name)
	}
	j.gap(Gap{Name: name, Reason: "this is not a regular file, and is left out"})
	return nil
}

func (j *Job) gap(g Gap) {
	if !slices.Contains(j.Gaps, g) {
		j.Gaps = append(j.Gaps, g)
	}
}

func (j *Job) directory(ctx context.Context, dir string, s share) error {
	// The temporary directory that holds the export may lie within the root.
	if j.whole[dir] || j.onDisk(dir) == filepath.Dir(j.out) {
		return nil
	}
	entries, err := j.View.ReadDir(dir)
	if s == everything {
		if j.whole[dir] = true; err == nil {
			err = j.makeDirectory(dir)
		}
		if err != nil {
			return err
		}
	}
	isModule := s == modulesAndVariables && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return hclmerge.IsConfig(e.Name()) })
	for _, e := range entries {
		name, inner := path.Join(dir, e.Name()), s
		switch {
		case omitted(name):
			continue
		case !e.IsDir():
			if s != everything && !isModule && !isVariableFile(name) {
				continue
			}
		case e.Name() == ".terraform" && (s == everything || isModule):
			inner = everything
		case s == everything && !j.Ignored[name]:
		case e.Name() == "node_modules":
			continue
		case strings.HasPrefix(e.Name(), "."): // Caches hold stale copies of modules.
			inner = onlyVariables
		default:
			inner = max(s, modulesAndVariables)
		}
		if err := j.entry(ctx, name, e.Type(), inner); err != nil {
			return err
		}
	}
	return nil
}

func isVariableFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars")
}

func (j *Job) makeDirectory(dir string) error {
	if j.written[dir] {
		return nil
	}
	if dir != "." {
		if err := j.makeDirectory(path.Dir(dir)); err != nil {
			return err
		}
	}
	info, err := j.View.Stat(dir)
	if err != nil {
		return err
	}
	j.written[dir] = true
	return os.MkdirAll(j.inCopy(dir), info.Mode().Perm()|0o700)
}

func (j *Job) file(ctx context.Context, name string) (err error) {
	if err := j.makeDirectory(path.Dir(name)); err != nil {
		return err
	}
	from, err := j.View.Open(name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, from.Close()) }()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := os.OpenFile(j.inCopy(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o400)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, to.Close()) }()
	if j.written[name] = true; j.Progress != nil {
		j.Progress()
	}
	// In parts, so that a huge file does not hold up an interrupt.
	const part = 64 << 20
	if hclmerge.IsConfig(path.Base(name)) {
		text, err := io.ReadAll(io.LimitReader(from, part))
		if err == nil {
			_, err = to.Write(text)
		}
		if err != nil {
			return err
		}
		j.follow(name, text)
	}
	for err == nil && ctx.Err() == nil {
		_, err = io.CopyN(to, from, part)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return errors.Join(err, ctx.Err())
}

// link writes a link to a file as a real file, since Trivy skips linked ones. A
// link to a directory stays a link: a copy would be scanned twice, and its
// "../" would lead elsewhere.
func (j *Job) link(ctx context.Context, name string) error {
	resolved, err := filepath.EvalSymlinks(j.onDisk(name))
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(resolved)
	}
	target, inside := Within(j.Root, resolved)
	switch {
	case err != nil || !info.IsDir() && !info.Mode().IsRegular():
		j.gap(Gap{Name: name, Reason: "this link leads to no file or directory, and is left out"})
		return nil
	case !inside && info.IsDir():
		j.gap(Gap{name, fmt.Sprintf("this link leads out of the root, to %s, and is left out", resolved), true})
		return nil
	case !inside:
		j.gap(Gap{name, fmt.Sprintf("this link leads out of the root, to %s, and only that one file is copied", resolved), true})
		return j.file(ctx, name)
	case !info.IsDir():
		return j.file(ctx, name)
	}
	if err := j.makeDirectory(path.Dir(name)); err != nil {
		return err
	}
	relative, err := filepath.Rel(filepath.Dir(j.onDisk(name)), resolved)
	if err != nil {
		return err
	}
	j.written[name], j.queue = true, append(j.queue, target)
	return os.Symlink(relative, j.inCopy(name))
}
