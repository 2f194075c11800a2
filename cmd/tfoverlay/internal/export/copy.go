// Package export writes a plan to a directory, for programs that read only real files.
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
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
)

// Copy writes a plan to the directory out, which it makes if need be.
func Copy(ctx context.Context, p *plan.Plan, out string) error {
	// Files are copied in batches of this size, so that several workers share a large directory.
	const batch = 256
	c := copier{Plan: p, out: out}
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(2 * runtime.GOMAXPROCS(0))
	for _, d := range p.Dirs() {
		err := c.makeDirectory(d)
		if err != nil || ctx.Err() != nil {
			// Failing through the group cancels the workers. If a worker failed first, its error is kept.
			workers.Go(func() error { return errors.Join(err, ctx.Err()) })
			break
		}
		if len(d.Links) > 0 || len(d.ToDisk) > 0 {
			workers.Go(func() error { return c.makeLinks(ctx, d) })
		}
		copied := slices.DeleteFunc(slices.Clone(d.Files), func(f *plan.File) bool { return d.Withholds(f.Name) })
		for files := range slices.Chunk(copied, batch) {
			workers.Go(func() error { return c.copyFiles(ctx, d, files) })
		}
	}
	return workers.Wait()
}

type copier struct {
	*plan.Plan
	out string
}

// inCopy joins the parts of a name, and returns its path in the copy.
func (c copier) inCopy(names ...string) string {
	return filepath.Join(c.out, filepath.FromSlash(path.Join(names...)))
}

func (c copier) makeDirectory(d *plan.Dir) error {
	perm := fs.FileMode(0o700)
	if info, err := c.Stat(d.Name); err == nil {
		perm |= info.Mode().Perm()
	}
	// Usually the parent exists, and Mkdir then takes fewer system calls than MkdirAll.
	if err := os.Mkdir(c.inCopy(d.Name), perm); err == nil {
		return nil
	}
	return os.MkdirAll(c.inCopy(d.Name), perm)
}

func (c copier) makeLinks(ctx context.Context, d *plan.Dir) error {
	for name, target := range d.Links {
		if err := os.Symlink(c.Rel(d.Name, target), c.inCopy(d.Name, name)); err != nil {
			return err
		}
	}
	for _, name := range d.ToDisk {
		if err := ctx.Err(); err != nil {
			return err
		}
		if d.Withholds(name) {
			continue
		}
		target, err := c.Patch.Locate(c.OnDisk(path.Join(d.Name, name)))
		if err != nil {
			continue // In a patched disk, a broken symlink has no place to lead to.
		}
		if err := os.Symlink(target, c.inCopy(d.Name, name)); err != nil {
			return err
		}
	}
	return nil
}

func (c copier) copyFiles(ctx context.Context, d *plan.Dir, files []*plan.File) error {
	for _, f := range files {
		if err := c.copyFile(ctx, path.Join(d.Name, f.Name), f); err != nil {
			return err
		}
	}
	return nil
}

// copyFile writes the text that the plan holds for a file. If planning did not read the file, copyFile
// copies it from disk.
func (c copier) copyFile(ctx context.Context, name string, f *plan.File) error {
	if f.Info == nil {
		return c.copyFromDisk(ctx, name)
	}
	return c.create(name, f.Info, func(to *os.File) error {
		_, err := to.Write(f.Text)
		return errors.Join(err, ctx.Err())
	})
}

func (c copier) copyFromDisk(ctx context.Context, name string) error {
	from, err := c.Patch.Open(c.OnDisk(name))
	if err != nil {
		return c.Unreadable(name, err)
	}
	defer func() { _ = from.Close() }() // The file is only read, so a failed Close loses nothing.
	info, err := from.Stat()
	if err != nil {
		return c.Unreadable(name, err)
	}
	return c.create(name, info, func(to *os.File) error { return copyAll(ctx, to, from) })
}

// create makes a file in the copy. Its error names the file on disk.
func (c copier) create(name string, info fs.FileInfo, fill func(to *os.File) error) error {
	if err := writeNewFile(c.inCopy(name), info, fill); err != nil {
		return fmt.Errorf("copying %s: %w", c.OnDisk(name), err)
	}
	return nil
}

// writeNewFile makes a file with the mode and modification time of info, and calls fill to write its
// contents. The owner can always read the file.
func writeNewFile(file string, info fs.FileInfo, fill func(to *os.File) error) error {
	to, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o400)
	if err != nil {
		return err
	}
	fillErr := fill(to)
	closeErr := to.Close()
	if err := errors.Join(fillErr, closeErr); err != nil {
		return err
	}
	return os.Chtimes(file, time.Time{}, info.ModTime())
}

// copyAll copies in parts, so that a huge file does not hold up an interrupt.
func copyAll(ctx context.Context, to io.Writer, from io.Reader) error {
	const part = 16 << 20
	for ctx.Err() == nil {
		n, err := io.Copy(to, io.LimitReader(from, part))
		if err != nil || n < part {
			return err
		}
	}
	return ctx.Err()
}
