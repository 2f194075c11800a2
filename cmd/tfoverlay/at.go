package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// A place is a flag that takes a file and lines, as reports spell them.
type place struct {
	file        string
	first, last int
}

// placeSyntax matches main.tf:8, main.tf line 8, main.tf:8-10, main.tf:8:3, main.tf:8,3-17 and main.tf:8,3-10,4.
var placeSyntax = regexp.MustCompile(`^(.+?)(?:: ?| line )(\d{1,9})(?:-(\d{1,9})|:\d+|,\d+-\d+|,\d+-(\d{1,9}),\d+)?:?$`)

func (p *place) Type() string { return "FILE:LINE[-LINE]" }

func (p *place) String() string {
	switch {
	case p.file == "":
		return ""
	case p.first == p.last:
		return fmt.Sprintf("%s:%d", p.file, p.first)
	}
	return fmt.Sprintf("%s:%d-%d", p.file, p.first, p.last)
}

func (p *place) Set(text string) error {
	parts := placeSyntax.FindStringSubmatch(text)
	if parts == nil {
		return errors.New("it must be a file and a line, as in main.tf:8 or main.tf:8-10")
	}
	p.file = parts[1]
	p.first, _ = strconv.Atoi(parts[2])
	p.last, _ = strconv.Atoi(cmp.Or(parts[3], parts[4], parts[2]))
	if p.first < 1 || p.last < p.first {
		return errors.New("lines start at 1, and the last cannot come before the first")
	}
	return nil
}

// find returns the place as a range in a view of the disk whose root is given. Scanners spell its
// file from the directory dir, even if it starts with a slash, or else from the current directory.
func (p *place) find(dir, root string) (at hcl.Range, err error) {
	paths := []string{disk.Join(dir, p.file), p.file}
	// A scanner may put an installed module's source before its path.
	for rest := p.file; strings.Contains(rest, "/"+names.ModulesDir+"/"); {
		_, rest, _ = strings.Cut(rest, "/")
		paths = append(paths, disk.Join(dir, rest))
	}
	i := slices.IndexFunc(paths, func(file string) bool {
		info, err := os.Stat(file)
		return err == nil && info.Mode().IsRegular()
	})
	if i < 0 {
		return at, fmt.Errorf("%s: no such file; give its path from the directory that was scanned", p.file)
	}
	if !hclmerge.IsConfig(filepath.Base(p.file)) {
		return at, fmt.Errorf("%s is not a configuration file", p.file)
	}
	text, err := os.ReadFile(paths[i])
	if err != nil {
		return at, disk.About(p.file, err)
	}
	if lines := len(slices.Collect(bytes.Lines(text))); p.last > lines {
		return at, fmt.Errorf("%s has %s, so there is no line %d", p.file, count(lines, "line"), p.last)
	}
	parent, file := filepath.Split(paths[i]) // A link to a file is a file of the directory that holds it.
	parent, err = disk.RealPath(parent + ".")
	at.Filename, _ = disk.Within(root, filepath.Join(parent, file))
	at.Start.Line, at.End.Line = p.first, p.last
	return at, err
}
