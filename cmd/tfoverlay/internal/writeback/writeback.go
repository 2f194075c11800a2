package writeback

import (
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

// A writer makes the scanner's changes on disk. It writes each file under a temporary name and then
// renames it. That way a full disk leaves the old file intact, and a symlink cannot redirect a write.
type writer struct {
	*Snapshot
	mapper *report.Mapper
	// mayBeCut says that the scanner's files may be incomplete, so they must not replace existing files.
	mayBeCut bool
	// moved has the paths on disk whose symlinks the scanner has moved in the twin. After "mv log log.old"
	// the scanner assumes that the old log is safe. But the symlink log.old is not brought back, so the
	// log on disk must not be overwritten.
	moved map[string]bool
	diags hcl.Diagnostics
}

// BringBack makes on disk the changes since the snapshot. WasKilled says that the scanner did not
// exit by itself. BringBack goes on after a failure, and the result joins an error for each file that
// could not be written to its place.
func (s *Snapshot) BringBack(mapper *report.Mapper, wasKilled bool) (diags hcl.Diagnostics, err error) {
	spaceErr := s.checkFreeSpace()
	w := writer{Snapshot: s, mapper: mapper, mayBeCut: wasKilled || spaceErr != nil, moved: map[string]bool{}}
	outsideErr := w.mapOutsideFiles()

	files, links := s.changes()
	w.noteLinks(links)
	withheld := s.withheld(files)
	w.warnOfWithheld(withheld)

	errs := []error{spaceErr, outsideErr}
	for _, name := range files {
		if w.belongsOnDisk(name, withheld) {
			errs = append(errs, w.bringBack(name))
		}
	}
	return w.diags, errors.Join(errs...)
}

// checkFreeSpace writes a small file beside the twin, to find out whether the temporary directory is
// full. A scanner may not notice that its own writes have failed.
func (s *Snapshot) checkFreeSpace() error {
	if err := os.WriteFile(s.twin.Root+".room", make([]byte, 16<<10), 0o600); err != nil {
		return fmt.Errorf("the temporary directory is full or cannot be written, so the scanner's files may be cut short; "+
			"set TMPDIR to a larger one: %w", err)
	}
	return nil
}

// mapOutsideFiles maps, in place, the files that an argument names and that the scanner wrote straight
// to disk.
func (w *writer) mapOutsideFiles() error {
	var errs []error
	for name, old := range w.outside {
		file := w.twin.Plan.OnDisk(name)
		info, _ := os.Stat(file)
		if info != nil && info.Mode().IsRegular() && !isSame(old.info, info) {
			errs = append(errs, w.mapInPlace(file, old.contents))
		}
	}
	return errors.Join(errs...)
}

// mapInPlace replaces a file with a mapped copy of itself.
func (w *writer) mapInPlace(file string, old digest) error { return w.write(file, file, old, nil) }

// noteLinks warns of each symlink that the scanner has made, and records its target in w.moved.
func (w *writer) noteLinks(links []string) {
	for _, name := range links {
		target, _ := os.Readlink(w.twin.Path(name))
		w.moved[target] = true
		w.warn(name, "The scanner made this link, and no link comes back from the view.")
	}
}

// warnOfWithheld warns of each withheld file or directory, except for the scanner's own downloads.
func (w *writer) warnOfWithheld(withheld map[string]bool) {
	for _, name := range slices.Sorted(maps.Keys(withheld)) {
		if !w.isDownload(name) {
			w.warn(name, "The scanner wrote this, but no configuration file comes back from the view. "+
				"Run that command without tfoverlay.")
		}
	}
}

// isDownload reports whether a name is, contains or is inside a directory that the scanner downloads
// modules into.
func (w *writer) isDownload(name string) bool {
	for _, v := range w.twin.Tool.Values(scanner.Download) {
		dir, _ := w.twin.Stat(v)
		if plan.Under(dir, name) || plan.Under(name, dir) {
			return true
		}
	}
	return false
}

// belongsOnDisk reports whether a changed file is brought back. A configuration file never is. In a
// withheld directory, only a report that the scanner was told to write is brought back.
func (w *writer) belongsOnDisk(name string, withheld map[string]bool) bool {
	if hclmerge.IsConfig(path.Base(name)) {
		return false
	}
	if w.isReport(name) {
		return true
	}
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if withheld[dir] {
			return false
		}
	}
	return true
}

// isReport reports whether the scanner was told to write reports to this file or directory.
func (w *writer) isReport(name string) bool { return slices.Contains(w.twin.Reports, name) }

func (w *writer) warn(name, detail string) {
	w.diags = append(w.diags, diagnostic.In(hclmerge.CodeNotWritten, name, detail))
}

// bringBack writes one file of the twin to disk. If the file cannot go to its place, bringBack tries to
// save it elsewhere, and the error says where.
func (w *writer) bringBack(name string) error {
	target := w.twin.Plan.OnDisk(name)
	var old digest // A report is mapped in full. Any other file may be a log that the scanner has appended to.
	if w.isReport(name) {
		// Without tfoverlay, the scanner would write through a symlink.
		if resolved, err := disk.RealPath(target); err == nil {
			target = resolved
		}
	} else if !w.isReport(path.Dir(name)) {
		old = digestOf(target)
	}
	err := w.writeToPlace(name, target, old)
	if err == nil {
		return nil
	}
	saved, rescueErr := w.rescue(name, old)
	if rescueErr != nil {
		return fmt.Errorf("what the scanner wrote to %s is lost: %w", w.twin.Shown(name), err)
	}
	return fmt.Errorf("what the scanner wrote to %s is saved as %s: %w", w.twin.Shown(name), saved, err)
}

// writeToPlace writes a file of the twin to its target, or beside the target if that must be kept. It
// creates any missing directories.
func (w *writer) writeToPlace(name, target string, old digest) error {
	from := w.twin.Path(name)
	parent, err := os.Stat(filepath.Dir(from))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), parent.Mode().Perm()|0o700); err != nil {
		return err
	}
	return w.write(from, target, old, func() string { return w.chooseTarget(name, target) })
}

// rescue saves a file of the twin in a new temporary directory, which outlives the run. It returns the
// path of the saved file.
func (w *writer) rescue(name string, old digest) (saved string, err error) {
	dir, err := os.MkdirTemp("", "saved-by-tfoverlay-")
	if err != nil {
		return "", err
	}
	from := w.twin.Path(name)
	saved = filepath.Join(dir, path.Base(name))
	if err := w.write(from, saved, old, nil); err != nil {
		// There may be no space for a mapped copy. A rename needs no space, but leaves the file unmapped.
		return saved, os.Rename(from, saved)
	}
	return saved, nil
}

// chooseTarget returns the path on disk that a file of the twin is written to. Normally that is target.
// But the scanner's file must not destroy text that the scanner has not seen, or has not replaced in
// full. In that case chooseTarget warns, and returns an unused path such as "report.tfoverlay-1".
func (w *writer) chooseTarget(name, target string) string {
	now, err := os.Stat(target)
	if err != nil {
		return target
	}
	var why string
	switch {
	case w.mayBeCut:
		why = "What the scanner wrote here may be cut short"
	case w.moved[target]:
		why = "The scanner moved this file aside, but a move does not reach the disk"
	case w.changedOnDisk(name, now):
		why = "This changed on disk while the scanner ran"
	default:
		return target
	}
	beside := unusedPathBeside(target)
	w.warn(name, why+", so the scanner's version is saved as "+filepath.Base(beside)+".")
	return beside
}

// unusedPathBeside returns the first of TARGET.tfoverlay-1, TARGET.tfoverlay-2 and so on that does not exist.
func unusedPathBeside(target string) string {
	for i := 1; ; i++ {
		beside := fmt.Sprint(target, ".tfoverlay-", i)
		if _, err := os.Lstat(beside); err != nil {
			return beside
		}
	}
}

func (w *writer) changedOnDisk(name string, now fs.FileInfo) bool {
	return now.IsDir() || !isSame(w.entries[name].info, now)
}

// write copies a file to a target, with its mode and modification time, and maps it as copyMapped does.
// If choose is not nil, its result replaces target. The target's directory is locked from the call
// of choose until the rename, so that another run cannot take the chosen path in between.
func (w *writer) write(from, target string, old digest, choose func() string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // The file is only read, so a failed Close loses nothing.
	info, err := source.Stat()
	if err != nil {
		return err
	}

	stage, err := os.CreateTemp(filepath.Dir(target), ".tfoverlay-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(stage.Name()) }() // After a successful rename there is nothing to remove.
	_ = stage.Chmod(info.Mode().Perm())            // Some file systems have no modes.
	copyErr := w.copyMapped(stage, source, old)
	closeErr := stage.Close()
	if err := errors.Join(copyErr, closeErr); err != nil {
		return err
	}
	if err := os.Chtimes(stage.Name(), time.Time{}, info.ModTime()); err != nil {
		return err
	}
	_ = source.Close() // The source may be the target, and Windows cannot replace an open file.

	lock := flock.New(filepath.Dir(target), flock.SetFlag(os.O_RDONLY))
	_ = lock.Lock() // Not every file system has locks.
	defer func() { _ = lock.Close() }()
	if choose != nil {
		target = choose()
	}
	return os.Rename(stage.Name(), target)
}

// copyMapped copies a file, and maps the places in it. If the file still starts with its old text, as a
// log does that the scanner has appended to, that part is copied unchanged. The places in the old text
// already refer to the disk.
func (w *writer) copyMapped(to io.Writer, from *os.File, old digest) error {
	if old.size > 0 && old.isStartOf(from) {
		if _, err := io.CopyN(to, from, old.size); err != nil {
			return err
		}
	}
	return w.mapper.Copy(to, from)
}
