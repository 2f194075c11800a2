package twin

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// A writer makes the command's changes on disk. It writes each under a temporary name and then
// renames it. So a full disk leaves the old file, and no link leads a write astray.
type writer struct {
	*Twin
	remap       MapFunc
	directories []change // whose modes are still to be set
}

// stageFor returns a free name beside a path.
func stageFor(p string) string { return filepath.Join(filepath.Dir(p), ".tfoverlay-"+rand.Text()) }

// bringBack makes one change on disk.
func (w *writer) bringBack(c change) error {
	target := w.Plan.OnDisk(c.name)
	if c.info.IsDir() {
		if info, err := os.Lstat(target); err == nil && !info.IsDir() && !w.changedOnDisk(c) {
			_ = os.Remove(target) // If this fails, so does the next line.
		}
		w.directories = append(w.directories, c)
		return os.MkdirAll(target, c.info.Mode().Perm()|0o700)
	}
	if old := w.movedFrom(c); old != "" && !hclmerge.IsConfig(path.Base(old)) {
		return w.install(c, w.Plan.OnDisk(old), target)
	}
	if resolved, err := disk.RealPath(target); c.inPlace && err == nil {
		target = resolved
	}
	old, _ := os.Stat(target)
	stage := stageFor(target)
	defer func() { _ = os.Remove(stage) }() // Mostly it has been renamed.
	err := w.create(c, stage, w.mapperFor(c))
	// A rename would cut the file off from its other names, or give it a new owner.
	if isShared := c.inPlace && old != nil && (errors.Is(err, fs.ErrPermission) || err == nil && (hasOtherNames(old) || !copyOwner(stage, old))); isShared && !w.changedOnDisk(c) {
		_ = os.Remove(stage) // It has shown that there is room.
		err = w.overwrite(c, target)
	} else if err == nil {
		if err = w.install(c, stage, target); err != nil && c.inPlace && !w.changedOnDisk(c) { // It may be mounted there.
			err = w.overwrite(c, target)
		}
	}
	if err != nil {
		return w.rescue(c, err)
	}
	if made := w.made[c.name]; made.pin == c.file && isSame(made.source, old) { // What replaced it is no conflict with this write.
		made.source, _ = os.Stat(target)
		w.made[c.name] = made
	}
	return nil
}

// install renames a file or a directory to its target. If the target has changed on disk, it
// gets a free name beside that.
func (w *writer) install(c change, stage, target string) error {
	if _, err := os.Lstat(stage); err != nil {
		return nil // It was a pipe or a socket, which holds nothing.
	}
	defer lock(filepath.Dir(target))()
	if !w.changedOnDisk(c) {
		return os.Rename(stage, target)
	}
	for i := 1; ; i++ {
		beside := fmt.Sprint(target, ".tfoverlay-", i)
		if _, err := os.Lstat(beside); err != nil {
			if err = os.Rename(stage, beside); err == nil {
				w.warn(Warning{hclmerge.CodeNotWritten, c.name, 0, "this changed on disk while the command ran, so the command's version is saved as " + filepath.Base(beside)})
			}
			return err
		}
	}
}

// changedOnDisk reports whether a change would destroy something that the command has not seen.
func (w *writer) changedOnDisk(c change) bool {
	made, existed := w.made[c.name]
	info, err := os.Lstat(w.Plan.OnDisk(c.name))
	switch {
	case err != nil:
		return false
	case info.IsDir() || !existed && !w.wasBehindALink(c.name):
		return true
	case made.source == nil || info.Mode()&fs.ModeSymlink != 0 && !c.inPlace:
		return info.ModTime().After(w.started)
	}
	info, err = os.Stat(w.Plan.OnDisk(c.name))
	return err == nil && !isSame(made.source, info)
}

// wasBehindALink reports whether a name is below one of our links to disk. If the twin has that
// name now, the command has removed the directory and made it anew.
func (w *writer) wasBehindALink(name string) bool {
	dir := path.Dir(name)
	return dir != "." && (w.made[dir].target == w.Plan.OnDisk(dir) || w.wasBehindALink(dir))
}

// mapperFor returns the function that maps the text of a change.
func (w *writer) mapperFor(c change) func(string) string {
	return func(text string) string { return w.mapNewText(c.name, text, w.remap) }
}

// create makes a new path hold what a change does: a directory, a link, or a file with its
// text mapped.
func (w *writer) create(c change, to string, remap func(string) string) error {
	switch mode := c.info.Mode(); {
	case mode.IsDir():
		return os.Mkdir(to, mode.Perm()|0o700)
	case mode&fs.ModeSymlink != 0:
		target, err := os.Readlink(c.file)
		if inner, inside := disk.Within(w.root(), target); inside {
			target = w.Plan.OnDisk(inner)
		}
		return errors.Join(err, os.Symlink(target, to))
	case !mode.IsRegular():
		return nil
	}
	return copyFile(c.file, c.info, to, os.O_CREATE|os.O_EXCL, remap)
}

func (w *writer) overwrite(c change, target string) error {
	return copyFile(c.file, c.info, target, 0, w.mapperFor(c))
}

// copyFile opens the file to with some flags, and gives it the mapped text, the mode and the
// time of another.
func copyFile(from string, info fs.FileInfo, to string, flags int, remap func(string) string) error {
	if info.Mode().Perm()&0o400 == 0 {
		_ = os.Chmod(from, info.Mode().Perm()|0o400) // If this fails, so does the read.
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // Nothing read is lost if this fails.
	buffered := bufio.NewReader(source)
	var content io.Reader = buffered
	if start, _ := buffered.Peek(buffered.Size()); info.Size() <= largestReport && !bytes.Contains(start, []byte{0}) {
		var text strings.Builder
		text.Grow(int(info.Size()))
		if _, err := io.Copy(&text, buffered); err != nil {
			return err
		}
		content = strings.NewReader(remap(text.String()))
	}
	f, err := os.OpenFile(to, os.O_WRONLY|flags, 0o600)
	if err != nil {
		return err
	}
	size, err := io.Copy(f, content)
	if err == nil {
		err = f.Truncate(size)
	}
	// Only its owner may set these, and some file systems have no modes.
	_ = f.Chmod(info.Mode().Perm())
	err = errors.Join(err, f.Close())
	_ = os.Chtimes(to, time.Time{}, info.ModTime())
	return err
}

// mapOnDisk maps a report that the command wrote straight to disk.
func (w *writer) mapOnDisk(name string) error {
	file := w.Plan.OnDisk(name)
	info, err := os.Stat(file)
	if err != nil || info.Size() > largestReport {
		return err
	}
	text, err := os.ReadFile(file)
	mapped := w.mapNewText(name, string(text), w.remap)
	if err != nil || mapped == string(text) {
		return err
	}
	stage := stageFor(file)
	defer func() { _ = os.Remove(stage) }() // Mostly it has been renamed.
	err = copyFile(file, info, stage, os.O_CREATE|os.O_EXCL, func(string) string { return mapped })
	if errors.Is(err, fs.ErrPermission) || err == nil && (hasOtherNames(info) || !copyOwner(stage, info) || os.Rename(stage, file) != nil) {
		err = os.WriteFile(file, []byte(mapped), 0o600)
	}
	if err != nil {
		w.warn(Warning{hclmerge.CodeUnmappedReport, name, 0, fmt.Sprintf("this report keeps the view's lines, since it cannot be written again: %v", err)})
	}
	return nil
}

// bringBackWhole brings back a new directory with all that it holds, or else none of it.
func (w *writer) bringBackWhole(top string, changes []change) error {
	target := w.Plan.OnDisk(top)
	stage := stageFor(target)
	defer func() { _ = disk.Remove(stage) }() // Mostly it has been renamed.
	scrub := w.Locator().Scrub
	info, err := os.Lstat(w.path(top))
	if err == nil {
		err = os.Mkdir(stage, info.Mode().Perm()|0o700)
	}
	for _, c := range changes {
		remap := w.mapperFor(c)
		if !w.reports.named[c.name] && !w.reports.named[path.Dir(c.name)] { // A module may come with reports of its own.
			remap = scrub
		}
		if c.info.IsDir() {
			w.directories = append(w.directories, c)
		}
		if err == nil && c.name != top {
			err = w.create(c, filepath.Join(stage, filepath.FromSlash(strings.TrimPrefix(c.name, top))), remap)
		}
	}
	if err == nil {
		if _, existed := w.made[top]; existed {
			_ = os.Remove(target) // It was empty. If it is no longer, it has changed on disk.
		}
		err = w.install(change{name: top}, stage, target)
	}
	if err != nil {
		return fmt.Errorf("the directory %s, which the command made, is not written: %w", w.Plan.Rel(w.Dir, top), err)
	}
	return nil
}

// rescue keeps a file that cannot go where it belongs, and returns an error that says where it is.
func (w *writer) rescue(c change, cause error) error {
	if pathErr := new(fs.PathError); errors.As(cause, &pathErr) {
		cause = pathErr.Err // Its path is a temporary one.
	}
	dir, err := os.MkdirTemp("", "saved-by-tfoverlay-")
	target := filepath.Join(dir, path.Base(c.name))
	if err == nil && w.create(c, target, w.mapperFor(c)) != nil {
		err = os.Rename(c.file, target) // That takes no room.
	}
	if err != nil {
		return fmt.Errorf("what the command wrote to %s is lost: %w", w.Plan.Rel(w.Dir, c.name), cause)
	}
	return fmt.Errorf("what the command wrote to %s is saved as %s: %w", w.Plan.Rel(w.Dir, c.name), target, cause)
}
