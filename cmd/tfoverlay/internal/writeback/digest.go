package writeback

import (
	"crypto/sha256"
	"io"
	"os"
)

// A digest stands for the contents of a file, which may be too large to keep in memory.
type digest struct {
	size int64
	sum  [sha256.Size]byte
}

// digestOf returns the digest of a regular file. For anything else, its size is 0.
func digestOf(file string) digest {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return digest{}
	}
	f, err := os.Open(file)
	if err != nil {
		return digest{}
	}
	defer func() { _ = f.Close() }() // The file is only read.
	return readDigest(f)
}

func readDigest(r io.Reader) digest {
	hash := sha256.New()
	size, _ := io.Copy(hash, r) // After an error, the digest is of the part that was read.
	return digest{size, [sha256.Size]byte(hash.Sum(nil))}
}

// isStartOf reports whether a file starts with the contents that d stands for.
func (d digest) isStartOf(f io.ReaderAt) bool {
	return readDigest(io.NewSectionReader(f, 0, d.size)) == d
}
