package hclmerge

import (
	"bytes"
	"errors"
	"io/fs"
	"path"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
)

// A directory is where a module's bytes come from.
type directory struct {
	name    string
	entries map[string]fs.FileMode
	read    func(name string, limit int) ([]byte, error)
}

func (d directory) path(name string) string { return path.Join(d.name, name) }

var (
	errBrokenLink = errors.New("it is a link that leads to no file")
	errIrregular  = errors.New("it is not a regular file")
)

// load reads a file, but never a pipe or a device, which might not end.
func (d directory) load(name string, limit int) (*source.File, error) {
	switch mode := d.entries[name]; {
	case mode&fs.ModeSymlink != 0:
		return nil, &fs.PathError{Op: "read", Path: d.path(name), Err: errBrokenLink}
	case !mode.IsRegular():
		return nil, &fs.PathError{Op: "read", Path: d.path(name), Err: errIrregular}
	}
	text, err := d.read(name, limit)
	if err != nil {
		return nil, err
	}
	return &source.File{Name: d.path(name), Text: text, Syntax: modfile.SyntaxOf(name), Override: modfile.IsOverride(name)}, nil
}

func (d directory) unreadable(name string, err error, outcome string) *hcl.Diagnostic {
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return unreadable.inFile(d.path(name), sentence("this file cannot be read: "+err.Error())+" "+outcome)
}

// unusable returns a diagnostic if f is too large or in the wrong encoding.
func unusable(f *source.File, what string, limit int, outcome string) *hcl.Diagnostic {
	switch {
	case len(f.Text) > limit:
		return pastLimit.inFile(f.Name, sentence(skim.Size(f.All(), len(f.Text), what, limit).Reason)+" "+outcome)
	case isUTF16(f.Text):
		return badEncoding.inFile(f.Name, "This file is in UTF-16 or UTF-32, which the engines refuse. Save it as UTF-8. "+outcome)
	case f.JSON() && bytes.HasPrefix(f.Text, []byte(source.BOM)):
		return badEncoding.inFile(f.Name, "This file starts with a byte order mark, which the engines refuse in JSON. Save it as UTF-8 with no BOM. "+outcome)
	}
	return nil
}

// isUTF16 looks for a byte order mark, or the zero bytes beside ASCII letters.
func isUTF16(text []byte) bool {
	if len(text) < 2 {
		return false
	}
	start := string(text[:2])
	return start == "\xff\xfe" || start == "\xfe\xff" || len(text) > 3 && (text[0]|text[2] == 0 || text[1]|text[3] == 0)
}
