package export

import (
	"cmp"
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
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// quickOpen means nothing for a regular file, but saves Go four system calls in
// opening it.
const quickOpen = syscall.O_NONBLOCK

// A Stamp tells whether a file has changed.
type Stamp struct {
	size, modTime int64
}

// StampOf returns the stamp of a file.
func StampOf(info fs.FileInfo) Stamp { return Stamp{info.Size(), info.ModTime().UnixNano()} }

// Copy writes the plan to the directory out, which it makes if need be. It calls
// copied, from several goroutines, with each file and the stamp that it has both
// in the view and in the copy.
func (p *Plan) Copy(ctx context.Context, out string, copied func(name string, s Stamp)) error {
	const batch = 256 // files, so that a large directory is shared out too
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(2 * runtime.GOMAXPROCS(0))
	var err error
	for _, d := range p.order {
		if err = errors.Join(ctx.Err(), p.makeDirectory(d, out)); err != nil {
			break
		}
		for files := range slices.Chunk(d.Files, batch) {
			workers.Go(func() error {
				for _, file := range files {
					if err := p.copyFile(ctx, d, file, out, copied); err != nil {
						return err
					}
				}
				return nil
			})
		}
	}
	return cmp.Or(workers.Wait(), err)
}

func (p *Plan) makeDirectory(d *Dir, out string) error {
	perm := fs.FileMode(0o700)
	if info, err := os.Stat(p.OnDisk(d.Name)); err == nil {
		perm |= info.Mode().Perm()
	}
	dir := filepath.Join(out, filepath.FromSlash(d.Name))
	if os.Mkdir(dir, perm) != nil {
		if err := os.MkdirAll(dir, perm); err != nil {
			return err
		}
	}
	for name, target := range d.Links {
		if err := os.Symlink(p.Rel(d.Name, target), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) open(d *Dir, file string) (fs.File, error) {
	name := path.Join(d.Name, file)
	if d.Merged() && hclmerge.IsConfig(file) {
		return p.View.Open(name)
	}
	return os.OpenFile(p.OnDisk(name), os.O_RDONLY|quickOpen, 0)
}

func (p *Plan) copyFile(ctx context.Context, d *Dir, file, out string, copied func(string, Stamp)) error {
	name := path.Join(d.Name, file)
	from, err := p.open(d, file)
	if err != nil {
		return p.unreadable(name, err)
	}
	defer func() { _ = from.Close() }() // Nothing read is lost if this fails.
	info, err := from.Stat()
	if err != nil {
		return p.unreadable(name, err)
	}
	target := filepath.Join(out, filepath.FromSlash(name))
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL|quickOpen, info.Mode().Perm()|0o400)
	if err == nil {
		err = errors.Join(copyAll(ctx, to, from), to.Close())
	}
	if err == nil {
		// With its old time, a change to the copy shows however soon it comes.
		err = os.Chtimes(target, time.Time{}, info.ModTime())
	}
	if err != nil {
		return fmt.Errorf("copying %s: %w", p.OnDisk(name), err)
	}
	copied(name, StampOf(info))
	return nil
}

// copyAll copies in parts, so that a huge file does not hold up an interrupt.
func copyAll(ctx context.Context, to io.Writer, from io.Reader) error {
	const part = 64 << 20
	for ctx.Err() == nil {
		if n, err := io.Copy(to, io.LimitReader(from, part)); err != nil || n < part {
			return err
		}
	}
	return ctx.Err()
}
