package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/hclmerge"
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

// find returns the path of the place's file. Scanners spell it from the directory root, even if
// it starts with a slash, or else from the current directory.
func (p *place) find(root string) (string, error) {
	paths := []string{disk.Join(root, p.file), p.file}
	// Trivy puts an installed module's source before its path.
	for rest := p.file; strings.Contains(rest, "/.terraform/modules/"); {
		_, rest, _ = strings.Cut(rest, "/")
		paths = append(paths, disk.Join(root, rest))
	}
	i := slices.IndexFunc(paths, func(file string) bool {
		info, err := os.Stat(file)
		return err == nil && info.Mode().IsRegular()
	})
	if i < 0 {
		return "", fmt.Errorf("%s: no such file; give its path from the directory that was scanned", p.file)
	}
	if !hclmerge.IsConfig(filepath.Base(p.file)) {
		return "", fmt.Errorf("%s is not a configuration file", p.file)
	}
	text, err := os.ReadFile(paths[i])
	if err != nil {
		return "", about(p.file, err)
	}
	if lines := len(slices.Collect(bytes.Lines(text))); p.last > lines {
		return "", fmt.Errorf("%s has %s, so there is no line %d", p.file, count(lines, "line"), p.last)
	}
	return paths[i], nil
}

// causes returns the changes that can affect the place of --at. The module that it is in may lie
// outside root, so it takes the same view of the whole disk as run.
func (e *explainer) causes(root string) (subject, error) {
	file, err := e.at.find(root)
	if err != nil {
		return subject{}, err
	}
	m := plan.NewMirror(e.wholeDisk(root))
	top, _ := m.NameOf(root)
	here, _ := m.NameOf(".")
	name, _ := m.EntryOf(file)
	if err := errors.Join(m.Add(top, true), m.Add(path.Dir(name), false)); err != nil {
		return subject{}, err
	}
	diags := m.Diagnostics(m.View, []string{top, path.Dir(name)})
	at := hcl.Range{Filename: name, Start: hcl.Pos{Line: e.at.first}, End: hcl.Pos{Line: e.at.last}}
	return subject{m.Root, m.View.Causes(top, at), diags, func(name string) string { return m.Rel(here, name) }}, nil
}
