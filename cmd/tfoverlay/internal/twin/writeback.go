package twin

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// bringBack makes one change on disk.
func (r *Results) bringBack(c change) error {
	target := r.Plan.OnDisk(c.name)
	switch mode := c.info.Mode(); {
	case mode.IsDir():
		_ = os.MkdirAll(target, mode.Perm()|0o700) // If this fails, so will the files in it.
		return nil
	case hclmerge.IsConfig(path.Base(c.name)):
		r.configs = append(r.configs, c.name)
		return nil
	case mode&fs.ModeSymlink != 0:
		return r.bringBackLink(c.name)
	case !mode.IsRegular():
		return nil // A pipe or a socket holds nothing.
	}
	_ = os.Chmod(r.Path(c.name), c.info.Mode().Perm()|0o400) // If this fails, so will the read.
	conflict := r.changedOnDisk(c.name)
	flag := os.O_TRUNC
	if conflict {
		target, flag = freeName(target), os.O_EXCL
	}
	if err := r.write(c, target, flag); err != nil {
		return r.rescue(c, err)
	}
	if conflict {
		r.Warn(fmt.Sprintf("%s has changed on disk while the command ran, so the command's is saved as %s.", r.shown(c.name), filepath.Base(target)))
	}
	return nil
}

func (r *Results) bringBackLink(name string) error {
	target, err := os.Readlink(r.Path(name))
	if err != nil {
		return err
	}
	if inner, inside := export.Within(r.Root(), target); inside {
		target = r.Plan.OnDisk(inner)
	}
	link := r.Plan.OnDisk(name)
	if old, err := os.Readlink(link); err == nil && (old == target || r.links[name] != "") {
		return cmp.Or(os.Remove(link), os.Symlink(target, link))
	}
	if _, err := os.Lstat(link); err == nil {
		link = freeName(link)
		r.Warn(fmt.Sprintf("%s exists on disk, so the command's link is saved as %s.", r.shown(name), filepath.Base(link)))
	}
	return os.Symlink(target, link)
}

// changedOnDisk reports whether a file is on disk as the command never saw it.
func (r *Results) changedOnDisk(name string) bool {
	info, err := os.Stat(r.Plan.OnDisk(name))
	stamp, copied := r.stamps[name]
	switch {
	case err != nil:
		return false
	case copied:
		return stamp != export.StampOf(info)
	}
	return r.links[name] == "" || !info.Mode().IsRegular() || info.ModTime().After(r.built)
}

func freeName(file string) string {
	for i := 1; ; i++ {
		name := fmt.Sprint(file, ".tfoverlay-", i)
		if _, err := os.Lstat(name); err != nil {
			return name
		}
	}
}

// write copies a file of the twin to a path, mapped if it is a report.
func (r *Results) write(c change, target string, flag int) error {
	f, err := os.Open(r.Path(c.name))
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // Nothing read is lost if this fails.
	var from io.Reader = f
	if c.info.Size() <= largestReport {
		text := bytes.NewBuffer(make([]byte, 0, c.info.Size()+bytes.MinRead))
		if _, err := text.ReadFrom(f); err != nil {
			return err
		}
		// A manifest has paths that were made to lead into the twin.
		_, isManifest := r.edited[c.name]
		var old []byte
		named := r.named[c.name] || r.named[path.Dir(c.name)]
		if named && r.Has(c.name) {
			old = readLog(r.Plan.OnDisk(c.name))
		}
		from = bytes.NewReader(r.remapAfter(old, text.Bytes(), named || isManifest))
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|flag, c.info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// remapAfter maps a file. If the command has only added to its old text, that is
// mapped already.
func (r *Results) remapAfter(old, text []byte, named bool) []byte {
	if added, ok := bytes.CutPrefix(text, old); ok && len(old) > 0 && len(added) > 0 {
		return slices.Concat(old, r.remap(added, named))
	}
	return r.remap(text, named)
}

// readLog returns the text of a file that lines could be added to, or nil.
func readLog(file string) []byte {
	const largest = 64 << 20
	if info, err := os.Stat(file); err == nil && info.Size() <= largest {
		if text, _ := os.ReadFile(file); bytes.HasSuffix(text, []byte("\n")) {
			return text
		}
	}
	return nil
}

// withoutDownloads drops the changes to each directory that the command has
// downloaded modules into. Without their configuration files, they would pass
// for installed, and be empty.
func (r *Results) withoutDownloads(changes []change) []change {
	downloads := regexp.MustCompile(`^(?:.*?/)?(?:\.external_modules|(?:\.terraform|` + regexp.QuoteMeta(filepath.Base(cmp.Or(r.Plan.DataDir, ".terraform"))) + `)/modules)(?:/|$)`)
	dirOf := func(c change) string { return strings.TrimSuffix(downloads.FindString(c.name), "/") }
	withheld := map[string]bool{}
	for _, c := range changes {
		if dir := dirOf(c); dir != "" && !withheld[dir] && hclmerge.IsConfig(path.Base(c.name)) && !r.Has(c.name) {
			withheld[dir] = true
			r.Warn("the command downloaded modules into " + r.shown(dir) + ". Their override files were not merged, and they do not go to disk. Install them before tfoverlay runs.")
		}
	}
	return slices.DeleteFunc(changes, func(c change) bool { return len(withheld) > 0 && withheld[dirOf(c)] })
}

// rescue keeps a file that cannot go where it belongs, and returns an error that
// says where it is.
func (r *Results) rescue(c change, cause error) error {
	dir, err := os.MkdirTemp("", "saved-by-tfoverlay-")
	target := filepath.Join(dir, path.Base(c.name))
	if err == nil && r.write(c, target, os.O_EXCL) != nil {
		err = os.Rename(r.Path(c.name), target) // That takes no room.
	}
	if err != nil {
		return fmt.Errorf("what the command wrote to %s is lost: %w", r.shown(c.name), cause)
	}
	return fmt.Errorf("what the command wrote to %s is saved as %s: %w", r.shown(c.name), target, cause)
}
