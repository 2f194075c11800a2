package review

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
)

// A Finding is one that a scanner has reported of a twin, with its place on disk.
type Finding struct {
	tool.Finding
	// At has a name in the twin's plan.
	At locate.Origin
	// Root is the name of its root module, and Address names its block from there. Outside
	// Terraform, Root is the name of its file and Address is empty.
	Root, Address string
	// Fingerprint tells it from the scan's other findings, and stays as it is when text moves.
	Fingerprint string

	text  string   // the words on its lines
	files []string // the files on disk that hold it and each call that leads to it
}

// readFindings locates the findings in the report of a side, and returns them in order of place.
func (s *side) readFindings() []Finding {
	s.scan.Locator.AnyFile = true
	r := reader{s, map[string]*hclsyntax.Body{}, map[string][][]byte{}}
	var findings []Finding
	for _, f := range s.report.Findings {
		findings = append(findings, r.read(f))
	}
	sortByPlace(findings)
	setFingerprints(findings, s.twin.Shown)
	return findings
}

func sortByPlace(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(a.At.Filename, b.At.Filename),
			cmp.Compare(a.At.Start.Line, b.At.Start.Line),
			cmp.Compare(a.Check, b.Check),
			cmp.Compare(a.Root, b.Root),
			cmp.Compare(a.Address, b.Address),
			cmp.Compare(a.Subject, b.Subject),
		)
	})
}

// setFingerprints hashes the check, root module and address of each finding, with a count of those
// that share them. It hashes no text, since a short secret could be guessed from its hash.
func setFingerprints(findings []Finding, shown func(name string) string) {
	counts := map[string]int{}
	for i, f := range findings {
		key := fmt.Sprint([]string{f.Check, filepath.ToSlash(shown(f.Root)), f.Address})
		counts[key]++
		findings[i].Fingerprint = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, key, counts[key])))
	}
}

// A reader locates the findings of one side.
type reader struct {
	*side
	bodies map[string]*hclsyntax.Body // by reported path
	lines  map[string][][]byte        // by name
}

func reported(p tool.Place) locate.Reported {
	return locate.Reported{Path: p.Path, Start: hcl.Pos{Line: p.First}, End: hcl.Pos{Line: p.Last}}
}

func (r reader) read(from tool.Finding) Finding {
	f := Finding{Finding: from}
	f.Block = withoutCallSuffixes(f.Block)
	for _, p := range append([]tool.Place{f.Place}, f.Callers...) {
		origin, ok := r.scan.Locator.Locate(reported(p))
		if !ok {
			continue
		}
		if f.files == nil { // For a finding in a module that the scanner has fetched, this is a call.
			f.At = origin
		} else {
			f.At.Caller = origin.Range
		}
		f.files = append(f.files, origin.Filename)
	}
	if f.files == nil { // The finding is about no file of ours.
		f.At.Filename = path.Join(r.twin.Dir, path.Base(f.Path))
		f.files = []string{f.At.Filename}
	}
	f.text = r.textAt(f.At)
	if !f.IsTerraform {
		f.Root = f.At.Filename
		f.Subject += f.text
		return f
	}
	f.Root = path.Dir(f.files[len(f.files)-1])
	if !f.IsOfModule {
		f.Address = f.Calls + cmp.Or(f.Block, r.blockAt(f.Place))
	}
	return f
}

// textAt returns the words on the lines of a place.
func (r reader) textAt(at locate.Origin) string {
	lines := r.lines[at.Filename]
	if lines == nil {
		lines = bytes.Split(r.scan.Locator.DiskText(at), []byte("\n"))
		r.lines[at.Filename] = lines
	}
	end := min(at.End.Line, len(lines))
	start := min(max(at.Start.Line-1, 0), end)
	text := bytes.Join(lines[start:end], []byte(" "))
	return strings.Join(strings.Fields(string(text)), " ")
}

// blockAt returns the address of the block or local value at a place in the view, or "".
func (r reader) blockAt(p tool.Place) string {
	if r.bodies[p.Path] == nil {
		file, _ := hclsyntax.ParseConfig(r.scan.Locator.ViewText(reported(p)), "", hcl.InitialPos) // The scanner has parsed it too. JSON gives no block.
		r.bodies[p.Path] = file.Body.(*hclsyntax.Body)
	}
	isAt := func(r hcl.Range) bool { return r.Start.Line <= p.First && p.First <= r.End.Line }
	for _, block := range r.bodies[p.Path].Blocks {
		if !isAt(block.Range()) {
			continue
		}
		for name, value := range block.Body.Attributes {
			if block.Type == "locals" && isAt(value.Range()) {
				return "local." + name
			}
		}
		return strings.TrimPrefix(strings.Join(append([]string{strings.Replace(block.Type, "variable", "var", 1)}, block.Labels...), "."), "resource.")
	}
	return ""
}

// passesThrough reports whether a finding, or a call that leads to it, is in any of some directories.
func passesThrough(f Finding, dirs map[string]*hcl.Diagnostic) bool {
	return slices.ContainsFunc(f.files, func(name string) bool { return dirs[path.Dir(name)] != nil })
}
