package writeback

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// A writer makes the scanner's changes on disk. It writes each under a temporary name and then
// renames it. So a full disk leaves the old file, and no link leads a write astray.
type writer struct {
	*Snapshot
	mapper *report.Mapper
	// mayBeCut says that any file may be a fragment, and so replaces none.
	mayBeCut bool
	// moved has the paths on disk whose links the scanner has moved. It takes them for safe
	// under their new names, which do not come back.
	moved map[string]bool
	diags hcl.Diagnostics
}

// BringBack makes on disk the changes since the snapshot. WasKilled says that the scanner did not
// end by itself. It returns an error for each file that could not go where it belongs.
func (s *Snapshot) BringBack(mapper *report.Mapper, wasKilled bool) (diags hcl.Diagnostics, err error) {
	t := s.twin
	// A scanner may not notice that a write has failed, so we try one ourselves.
	if err = os.WriteFile(t.Root+".room", make([]byte, 16<<10), 0o600); err != nil {
		err = fmt.Errorf("the temporary directory is full, so the scanner's files may be cut short; set TMPDIR to a larger one: %w", err)
	}
	w := writer{Snapshot: s, mapper: mapper, mayBeCut: wasKilled || err != nil, moved: map[string]bool{}}
	for name, old := range s.outside {
		if info, _ := os.Stat(t.Plan.OnDisk(name)); info != nil && info.Mode().IsRegular() && !isSame(old.info, info) {
			err = errors.Join(err, w.write(t.Plan.OnDisk(name), t.Plan.OnDisk(name), old.text, nil))
		}
	}
	files, links := s.changes()
	for _, name := range links {
		target, _ := os.Readlink(t.Path(name))
		w.moved[target] = true
		w.warn(name, "The scanner made this link, and no link comes back from the view.")
	}
	withheld := s.withheld(files)
	for _, name := range slices.Sorted(maps.Keys(withheld)) {
		isDownload := slices.ContainsFunc(t.Tool.Values(scanner.Download), func(v scanner.Value) bool {
			dir, _ := t.Stat(v)
			return plan.Under(dir, name) || plan.Under(name, dir)
		})
		if withheld[name] && !isDownload {
			w.warn(name, "The scanner wrote this, but no configuration file comes back from the view. Run that command without tfoverlay.")
		}
	}
	for _, name := range files {
		isWithheld := hclmerge.IsConfig(path.Base(name))
		for dir := name; dir != "."; dir = path.Dir(dir) {
			isWithheld = isWithheld || withheld[dir] && !slices.Contains(t.Reports, name)
		}
		if !isWithheld {
			err = errors.Join(err, w.bringBack(name))
		}
	}
	return w.diags, err
}

func (w *writer) warn(name, detail string) {
	w.diags = append(w.diags, diagnostic.In(hclmerge.CodeNotWritten, name, detail))
}

func (w *writer) bringBack(name string) error {
	from, target, old := w.twin.Path(name), w.twin.Plan.OnDisk(name), ""
	if slices.Contains(w.twin.Reports, name) {
		target, _ = disk.RealPath(target) // A scanner writes its report through a link.
	} else if !slices.Contains(w.twin.Reports, path.Dir(name)) {
		old = oldText(target)
	}
	parent, err := os.Stat(filepath.Dir(from))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(target), parent.Mode().Perm()|0o700)
	}
	if err == nil {
		err = w.write(from, target, old, func() string { return w.freePath(name, target) })
	}
	if err == nil {
		return nil
	}
	shown := w.twin.Plan.Rel(w.twin.Dir, name)
	dir, failure := os.MkdirTemp("", "saved-by-tfoverlay-")
	saved := filepath.Join(dir, path.Base(name))
	if failure != nil || w.write(from, saved, old, nil) != nil && os.Rename(from, saved) != nil { // A rename takes no room.
		return fmt.Errorf("what the scanner wrote to %s is lost: %w", shown, err)
	}
	return fmt.Errorf("what the scanner wrote to %s is saved as %s: %w", shown, saved, err)
}

// freePath returns the path that a file of the twin may take on disk. That is its target, unless
// this would destroy something that the scanner has not seen or has not replaced whole.
func (w *writer) freePath(name, target string) string {
	now, err := os.Stat(target)
	if err != nil || !w.mayBeCut && !w.moved[target] && !w.changedOnDisk(name, now) {
		return target
	}
	beside := target
	for i := 1; err == nil; i++ {
		beside = fmt.Sprint(target, ".tfoverlay-", i)
		_, err = os.Lstat(beside)
	}
	why := "This changed on disk while the scanner ran"
	if w.mayBeCut {
		why = "What the scanner wrote here may be cut short"
	}
	w.warn(name, why+", so its version is saved as "+filepath.Base(beside)+".")
	return beside
}

func (w *writer) changedOnDisk(name string, now fs.FileInfo) bool {
	return now.IsDir() || !isSame(w.entries[name].info, now)
}

// write copies a file to a target, with its mode and time, and maps what follows its old text. If
// choose is not nil, it has the last word on the target, while no other run writes to the directory.
func (w *writer) write(from, target, old string, choose func() string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // Nothing read is lost if this fails.
	info, err := source.Stat()
	if err != nil {
		return err
	}
	stage, err := os.CreateTemp(filepath.Dir(target), ".tfoverlay-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(stage.Name()) }() // Mostly it has been renamed.
	_ = stage.Chmod(info.Mode().Perm())            // Some file systems have no modes.
	if err := errors.Join(w.copyMapped(stage, source, old), stage.Close(), os.Chtimes(stage.Name(), time.Time{}, info.ModTime())); err != nil {
		return err
	}
	_ = source.Close() // It may be the target, and Windows replaces no open file.
	lock := flock.New(filepath.Dir(target), flock.SetFlag(os.O_RDONLY))
	_ = lock.Lock() // Not every file system has locks.
	defer func() { _ = lock.Close() }()
	if choose != nil {
		target = choose()
	}
	return os.Rename(stage.Name(), target)
}

// copyMapped leaves the old text as it is, if the file still starts with that. Its places are
// those on disk already, as in a log that the scanner has added to.
func (w *writer) copyMapped(to io.Writer, from io.Reader, old string) error {
	r := bufio.NewReaderSize(from, len(old))
	if start, _ := r.Peek(len(old)); string(start) == old {
		if _, err := io.CopyN(to, r, int64(len(old))); err != nil {
			return err
		}
	}
	return w.mapper.Copy(to, r)
}
