// Package review compares the findings of two scans. It knows a finding by what it is about and not
// by its line, so text may move between lines, files and overrides.
package review

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
)

// A Finding is one that a scanner has reported of a twin, with its place on disk.
type Finding struct {
	tool.Finding
	// At has a name in the twin's plan.
	At locate.Origin
	// Root is the directory of its root module, and Address names its block from there. Outside
	// Terraform, the first is its file and the second is empty.
	Root, Address string
	// Fingerprint tells it from the scan's other findings, and stays as it is when text moves.
	Fingerprint string

	identity, text string
	// A vague finding has an address that lacks its block or its key, which the scanner may give for the
	// same finding elsewhere. The two are alike in loose.
	isVague bool
	loose   string
	dirs    []string // the modules that it passes through
}

// Read returns the findings in a scanner's output, in order of place. It reports false if the scan failed.
func Read(t *twin.Twin, l *locate.Locator, output string) (findings []Finding, ok bool) {
	reported, ok := t.Tool.Findings(output)
	l.AnyFile = true
	r := reader{t, l, map[string]*hclsyntax.Body{}, map[string][][]byte{}}
	for _, f := range reported {
		findings = append(findings, r.read(f))
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.At.Filename, b.At.Filename), cmp.Compare(a.At.Start.Line, b.At.Start.Line), cmp.Compare(a.identity, b.identity))
	})
	counts := map[string]int{}
	for i, f := range findings {
		key := fmt.Sprint([]string{f.Check, f.Root, f.Address}) // It has no text, since a short secret could be guessed from its hash.
		counts[key]++
		findings[i].Fingerprint = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, key, counts[key])))
	}
	return findings, ok
}

type reader struct {
	twin    *twin.Twin
	locator *locate.Locator
	bodies  map[string]*hclsyntax.Body // by reported path
	lines   map[string][][]byte        // by name
}

func reported(p tool.Place) locate.Reported {
	return locate.Reported{Path: p.Path, Start: hcl.Pos{Line: p.First}, End: hcl.Pos{Line: p.Last}}
}

var lastKey = regexp.MustCompile(`\[("[^"]*"|\d+)\]$`)

func (r reader) read(from tool.Finding) Finding {
	f := Finding{Finding: from}
	f.Block = suffixedCall.ReplaceAllString(f.Block, "")
	for _, p := range append([]tool.Place{f.Place}, f.Callers...) {
		origin, ok := r.locator.Locate(reported(p))
		switch {
		case !ok:
			continue
		case f.At.Filename == "": // In a module that the scanner has fetched, that is a call.
			f.At = origin
		default:
			f.At.Caller = origin.Range
		}
		f.dirs = append(f.dirs, path.Dir(origin.Filename))
	}
	if f.dirs == nil { // It is about no file of ours.
		f.At.Filename, f.dirs = path.Join(r.twin.Dir, path.Base(f.Path)), []string{r.twin.Dir}
	}
	f.text = r.textAt(f.At)
	f.Root = r.shown(f.dirs[len(f.dirs)-1])
	switch {
	case !f.IsTerraform:
		f.Root = r.shown(f.At.Filename)
		f.Subject += f.text
	case !f.IsOfModule:
		f.Address = f.Calls + cmp.Or(f.Block, r.blockAt(f.Place))
	}
	f.isVague = f.IsTerraform && f.Block == "" && (f.Calls != "" || f.Address == "")
	f.loose = fmt.Sprintf("%q", []string{f.Check, f.Root, lastKey.ReplaceAllString(f.Address, "")})
	if f.Calls+f.Block == "" || f.Address == f.Calls {
		f.loose = fmt.Sprintf("%q", []string{f.Check, f.Root, f.Calls, f.Subject})
	}
	if f.Address != f.Calls {
		f.Subject = ""
	}
	f.identity = fmt.Sprintf("%q", []string{f.Check, f.Root, f.Address, f.Subject})
	return f
}

// shown returns the path to a name from where the scanner started, which is the same in both scans.
func (r reader) shown(name string) string {
	onDisk := func(name string) string { return strings.TrimPrefix(r.twin.Plan.OnDisk(name), r.twin.Tool.Mirror) }
	relative, _ := filepath.Rel(onDisk(r.twin.Dir), onDisk(name)) // Both are absolute, and on one volume.
	return filepath.ToSlash(relative)
}

// textAt returns the words on the lines of a place.
func (r reader) textAt(at locate.Origin) string {
	if r.lines[at.Filename] == nil {
		r.lines[at.Filename] = bytes.Split(r.locator.DiskText(at), []byte("\n"))
	}
	lines := r.lines[at.Filename]
	last := min(at.End.Line, len(lines))
	return strings.Join(strings.Fields(string(bytes.Join(lines[min(max(at.Start.Line-1, 0), last):last], []byte(" ")))), " ")
}

// blockAt returns the address of the block or local value at a place in the view, or "".
func (r reader) blockAt(p tool.Place) string {
	if r.bodies[p.Path] == nil {
		file, _ := hclsyntax.ParseConfig(r.locator.ViewText(reported(p)), "", hcl.InitialPos) // The scanner has parsed it too. JSON gives no block.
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

// Trusted returns the findings that pass through none of some directories.
func Trusted(findings []Finding, doubted map[string]bool) []Finding {
	return slices.DeleteFunc(findings, func(f Finding) bool {
		return slices.ContainsFunc(f.dirs, func(dir string) bool { return doubted[dir] })
	})
}

// Added returns those of now that no finding of before excuses. Each excuses one. Of several that are
// the same, it excuses one with the same text first, and a vague one last.
func Added(before, now []Finding) []Finding {
	withText := func(f Finding) string { return f.identity + f.text }
	identity := func(f Finding) string { return f.identity }
	loose := func(f Finding) string { return f.loose }
	ifVague := func(f Finding) string {
		if f.isVague {
			return f.loose
		}
		return ""
	}
	for _, key := range [][2]func(Finding) string{{withText, withText}, {identity, identity}, {ifVague, loose}, {loose, ifVague}} {
		before, now = without(before, now, key[0], key[1]), without(now, before, key[1], key[0])
	}
	return now
}

// without returns some findings, less one for each of some others that has its key.
func without(findings, others []Finding, keyOf, otherKeyOf func(Finding) string) []Finding {
	counts := map[string]int{}
	for _, f := range others {
		counts[otherKeyOf(f)]++
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		counts[keyOf(f)]--
		return counts[keyOf(f)] >= 0
	})
}
