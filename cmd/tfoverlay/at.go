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

// A place is the value of the flag --at: a file and some lines, in any spelling that a report uses.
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

// find returns the place as a range in a view of the whole disk. Root is the root of that disk, and dir
// is the directory that was scanned.
func (p *place) find(dir, root string) (hcl.Range, error) {
	file, ok := p.findFile(dir)
	if !ok {
		return hcl.Range{}, fmt.Errorf("%s: no such file; give its path from the directory that was scanned", p.file)
	}
	if !hclmerge.IsConfig(filepath.Base(p.file)) {
		return hcl.Range{}, fmt.Errorf("%s is not a configuration file", p.file)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return hcl.Range{}, disk.About(p.file, err)
	}
	lines := slices.Collect(bytes.Lines(text))
	if p.last > len(lines) {
		return hcl.Range{}, fmt.Errorf("%s has %s, so there is no line %d", p.file, count(len(lines), "line"), p.last)
	}
	file, err = realEntry(file)
	if err != nil {
		return hcl.Range{}, err
	}
	name, _ := disk.Within(root, file)
	return hcl.Range{Filename: name, Start: hcl.Pos{Line: p.first}, End: hcl.Pos{Line: p.last}}, nil
}

// findFile returns the regular file that the place names. A scanner's path starts at the scanned
// directory, even if it has a leading slash, or else at the current directory.
func (p *place) findFile(dir string) (string, bool) {
	candidates := []string{disk.Join(dir, p.file), p.file}
	// A scanner may put the source of an installed module before the path, so try each shorter path too.
	for rest := p.file; strings.Contains(rest, "/"+names.ModulesDir+"/"); {
		_, rest, _ = strings.Cut(rest, "/")
		candidates = append(candidates, disk.Join(dir, rest))
	}
	for _, file := range candidates {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			return file, true
		}
	}
	return "", false
}
