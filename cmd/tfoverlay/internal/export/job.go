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
	"unicode/utf8"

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
	Needed []string
	// Lenient makes what cannot be read a Gap, and not a failure.
	Lenient  bool
	Progress func() // is called for each file, if set

	// Gaps is what Run could not write as it is.
	Gaps []Gap

	out     string
	queue   []string            // paths that must be there in the end
	links   []link              // to directories, which are written last
	written map[string]bool     // files, links, and directories that were made
	whole   map[string]bool     // directories that were walked in full
	uses    map[string][]string // the local modules that each directory calls
}

// A Gap is something that the export lacks.
type Gap struct {
	Name, Reason string
	Outside      bool // a larger root would hold it
}

// Run writes the view to the directory out, which it makes if need be.
func (j *Job) Run(ctx context.Context, out string) error {
	j.out, j.queue = out, slices.Clone(j.Needed)
	j.written, j.whole, j.uses = map[string]bool{}, map[string]bool{}, map[string][]string{}
	err := j.directory(ctx, ".", everything)
	for err == nil && len(j.queue)+len(j.links) > 0 {
		if len(j.queue) > 0 {
			err = j.need(ctx, shift(&j.queue))
		} else {
			err = j.directoryLink(ctx, shift(&j.links))
		}
	}
	return err
}

func shift[T string | link](queue *[]T) T {
	first := (*queue)[0]
	*queue = (*queue)[1:]
	return first
}

// need writes a path that was named, if there is such a thing.
func (j *Job) need(ctx context.Context, name string) error {
	name, inside := j.resolve(name)
	if !inside || omitted(name) {
		return nil
	}
	if info, err := j.View.Lstat(name); err == nil {
		return j.entry(ctx, name, info.Mode().Type(), everything)
	}
	return nil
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
	case !utf8.ValidString(name):
		j.gap(Gap{Name: name, Reason: "this name is not UTF-8, and it is left out"})
		return nil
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

// unreadable returns err, unless the job is lenient.
func (j *Job) unreadable(name string, err error) error {
	if pathErr := new(fs.PathError); j.Lenient && name != "." && errors.As(err, &pathErr) {
		j.gap(Gap{Name: name, Reason: fmt.Sprintf("this cannot be read (%v), and is left out", pathErr.Err)})
		return nil
	}
	return err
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
	switch {
	case err != nil && s == everything:
		return j.unreadable(dir, err)
	case s == everything:
		j.whole[dir], err = true, j.makeDirectory(dir)
	default:
		err = nil // In an ignored tree we are only looking.
	}
	files := s == everything || s == modulesAndVariables && slices.ContainsFunc(entries, isConfig)
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		if inner := j.shareOf(name, e, s, files); err == nil && inner != nothing {
			err = j.entry(ctx, name, e.Type(), inner)
		}
	}
	return err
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
		return j.unreadable(name, err)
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
