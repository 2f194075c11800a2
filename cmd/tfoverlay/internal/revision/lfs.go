package revision

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// With the LFS filter off, git checks out the pointer of an LFS file in place of its content. Git also reports an
// unchanged LFS file as changed if the file's time differs from the time in the index, as it often does in a fresh
// clone.

var lfsPointer = regexp.MustCompile(`\Aversion https://git-lfs\S+\noid sha256:([0-9a-f]{64})\nsize \d+\n\z`)

// resolvePointers replaces each LFS pointer that has just been checked out into the base with its content, if the
// content is on this machine.
func (c *Change) resolvePointers(done checkout) error {
	for _, e := range done.entries {
		file := filepath.Join(done.top, e.name)
		oid := oidIn(c.Base.Staged(file))
		if oid == "" {
			continue
		}
		if oid == hashOf(file) { // The file has not really changed.
			c.Base.Alias(file, file)
			c.Files = slices.DeleteFunc(c.Files, func(f File) bool { return f.Path == file })
			continue
		}
		gitDir, err := done.git.line("rev-parse", "--git-common-dir")
		if err != nil {
			return err
		}
		object := filepath.Join(disk.From(done.git.dir, gitDir), "lfs", "objects", oid[:2], oid[2:4], oid)
		if !exists(object) {
			continue
		}
		if err := copyWithTime(object, c.Base.Staged(file)); err != nil {
			return err
		}
	}
	return nil
}

// oidIn returns the hash in an LFS pointer, or "" if the file is not a pointer.
func oidIn(file string) string {
	const largestPointer = 1024
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > largestPointer {
		return ""
	}
	match := lfsPointer.FindSubmatch(disk.ReadRegular(file))
	if match == nil {
		return ""
	}
	return string(match[1])
}

// hashOf returns the SHA-256 of a regular file, or "".
func hashOf(file string) string {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	hash := sha256.New()
	if err := copyTo(hash, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func copyTo(w io.Writer, file string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // The file is only read, so an error here loses nothing.
	_, err = io.Copy(w, f)
	return err
}
