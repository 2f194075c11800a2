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
	const batch = 256 // files, so that a large directory is shared out too
	c := copier{p, out}
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(2 * runtime.GOMAXPROCS(0))
	for _, d := range p.Dirs() {
		if err := c.makeDirectory(d); err != nil || ctx.Err() != nil {
			workers.Go(func() error { return errors.Join(err, ctx.Err()) })
			break
		}
		if len(d.Links)+len(d.ToDisk) > 0 {
			workers.Go(func() error { return c.link(ctx, d) })
		}
		copied := slices.DeleteFunc(slices.Clone(d.Files), func(f *plan.File) bool { return d.Withholds(f.Name) })
		for files := range slices.Chunk(copied, batch) {
			workers.Go(func() (err error) {
				for i := 0; i < len(files) && err == nil; i++ {
					err = c.copyFile(ctx, path.Join(d.Name, files[i].Name), files[i])
				}
				return err
			})
		}
	}
	return workers.Wait()
}

type copier struct {
	*plan.Plan
	out string
}

func (c copier) inCopy(names ...string) string {
	return filepath.Join(c.out, filepath.FromSlash(path.Join(names...)))
}

func (c copier) makeDirectory(d *plan.Dir) error {
	perm := fs.FileMode(0o700)
	if info, err := c.Stat(d.Name); err == nil {
		perm |= info.Mode().Perm()
	}
	if os.Mkdir(c.inCopy(d.Name), perm) == nil {
		return nil
	}
	return os.MkdirAll(c.inCopy(d.Name), perm)
}

func (c copier) link(ctx context.Context, d *plan.Dir) error {
	for name, target := range d.Links {
		if err := os.Symlink(c.Rel(d.Name, target), c.inCopy(d.Name, name)); err != nil {
			return err
		}
	}
	for _, name := range d.ToDisk {
		if err := ctx.Err(); err != nil {
			return err
		}
		target, err := c.Patch.Locate(c.OnDisk(path.Join(d.Name, name)))
		if err != nil || d.Withholds(name) { // In a patched disk, a broken link has no place to lead to.
			continue
		}
		if err := os.Symlink(target, c.inCopy(d.Name, name)); err != nil {
			return err
		}
	}
	return nil
}

func (c copier) copyFile(ctx context.Context, name string, f *plan.File) error {
	info, fill := f.Info, func(to *os.File) error {
		_, err := to.Write(f.Text)
		return errors.Join(err, ctx.Err())
	}
	if info == nil {
		from, err := c.Patch.Open(c.OnDisk(name))
		if err != nil {
			return c.Unreadable(name, err)
		}
		defer func() { _ = from.Close() }() // Nothing read is lost if this fails.
		if info, err = from.Stat(); err != nil {
			return c.Unreadable(name, err)
		}
		fill = func(to *os.File) error { return copyAll(ctx, to, from) }
	}
	to, err := os.OpenFile(c.inCopy(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o400)
	if err == nil {
		err = errors.Join(fill(to), to.Close())
	}
	if err == nil {
		err = os.Chtimes(c.inCopy(name), time.Time{}, info.ModTime())
	}
	if err != nil {
		return fmt.Errorf("copying %s: %w", c.OnDisk(name), err)
	}
	return nil
}

// copyAll copies in parts, so that a huge file does not hold up an interrupt.
func copyAll(ctx context.Context, to io.Writer, from io.Reader) error {
	const part = 16 << 20
	for ctx.Err() == nil {
		if n, err := io.Copy(to, io.LimitReader(from, part)); err != nil || n < part {
			return err
		}
	}
	return ctx.Err()
}
