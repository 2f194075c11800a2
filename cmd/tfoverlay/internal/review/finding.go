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
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// A Finding is one that a scanner has reported of a twin, with its place on disk.
type Finding struct {
	scanner.Finding
	// At has a name in the twin's plan.
	At locate.Origin
	// Root is the name of its root module, and Address names its block from there. Outside
	// Terraform, Root is the name of its file and Address is empty.
	Root, Address string
	// Fingerprint tells it from the scan's other findings, and stays as it is when text moves.
	Fingerprint string

	text  string   // the words on its lines
	files []string // the files on disk that hold it and each call that leads to it
	// steps is Address, parsed. For a finding of the base, it follows the moved blocks of the work tree.
	steps   address
	isMoved bool
	// namesBlock says that Address ends in a block, and not in the call of a module that we cannot read.
	namesBlock bool
	// isRootSure says that the report has led us to every call in Address.
	isRootSure bool
	// essence returns that of its block in the view. It is nil if we do not have the block.
	essence func() string
}

// readFindings locates the findings in the report of a side, and returns them in order of place.
func (s *side) readFindings() []Finding {
	r := s.newReader()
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
	blocks map[string][]*viewBlock // by reported path
	lines  map[string][][]byte     // by name
}

func (s *side) newReader() reader {
	s.scan.Locator.AnyFile = true
	return reader{s, map[string][]*viewBlock{}, map[string][][]byte{}}
}

// A viewBlock is a block that many findings may be in, and that is parsed at most once for them.
type viewBlock struct {
	outline.Block
	body    func() *hclsyntax.Body
	essence func() string
}

func reported(p scanner.Place) locate.Reported {
	return locate.Reported{Path: p.Path, Start: hcl.Pos{Line: p.First}, End: hcl.Pos{Line: p.Last}}
}

func (r reader) read(from scanner.Finding) Finding {
	f := Finding{Finding: from}
	for _, p := range append([]scanner.Place{f.Place}, f.Callers...) {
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
	isLocated := f.files != nil
	if !isLocated {
		f.At.Filename, isLocated = r.scan.Locator.NameOfMissing(f.Path)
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
		r.setAddress(&f)
	}
	calls := len(f.steps)
	if f.namesBlock {
		calls--
	}
	f.isRootSure = isLocated && len(f.files) > calls
	return f
}

// setAddress completes the address in a report, which may lack the block.
func (r reader) setAddress(f *Finding) {
	var inView string
	inView, f.essence = r.itemAt(f.Place)
	block := cmp.Or(f.Block, inView)
	if block == "" && f.Calls != "" {
		// The module is one that the scanner has fetched. The subject is the header of the block.
		block = outline.AddressInHeader(f.Subject)
	}
	f.Address = f.Calls + block
	f.steps = parseAddress(f.Address)
	f.namesBlock = block != ""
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

// itemAt returns the address and the essence of the block or local value at a place in the view. If
// there is none, or the file is JSON, it returns "" and nil.
func (r reader) itemAt(p scanner.Place) (name string, essence func() string) {
	b := r.blockAt(p)
	if b == nil {
		return "", nil
	}
	if b.Type == "locals" && b.body() != nil {
		for name, value := range b.body().Attributes {
			if lines := value.Range(); lines.Start.Line <= p.First && p.First <= lines.End.Line {
				return "local." + name, func() string { return b.EssenceOf(value) }
			}
		}
	}
	return b.Address(), b.essence
}

func (r reader) blockAt(p scanner.Place) *viewBlock {
	blocks, isRead := r.blocks[p.Path]
	if !isRead {
		found, _ := outline.Read(p.Path, r.scan.Locator.ViewText(reported(p))) // The blocks before a fault will do.
		for _, b := range found {
			blocks = append(blocks, &viewBlock{b, sync.OnceValue(b.Parse), sync.OnceValue(b.Essence)})
		}
		r.blocks[p.Path] = blocks
	}
	for _, b := range blocks {
		if b.First > 0 && b.First <= p.First && p.First <= b.Last {
			return b
		}
	}
	return nil
}

// passesThrough reports whether a finding, or a call that leads to it, is in any of some directories.
func passesThrough(f Finding, dirs map[string]*hcl.Diagnostic) bool {
	return slices.ContainsFunc(f.files, func(name string) bool { return dirs[path.Dir(name)] != nil })
}
