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

// A Finding is a finding that a scanner has reported in a twin, together with its place on disk.
type Finding struct {
	scanner.Finding
	// At is the place on disk. Its Filename is a name in the twin's plan.
	At locate.Origin
	// Root is the name of the root module's directory, and Address is the address of the block from that module.
	// For a finding that is not about Terraform, Root is the name of the file and Address is empty.
	Root, Address string
	// Fingerprint distinguishes the finding from the others of the scan. It does not change when text moves.
	Fingerprint string

	text  string   // the text of the finding's lines, with white space collapsed
	files []string // the file on disk with the finding, and then the file of each call that leads to it
	// steps is Address, parsed. For a finding of the base, it follows the moved blocks of the work tree.
	steps address
	// isMoved says that a moved block has changed the block or the last instance key in steps.
	isMoved bool
	// namesBlock says that Address ends in a block, and not in the call of a module that we cannot read.
	namesBlock bool
	// isRootSure says that every module call in Address has been located, so that Root is certain.
	isRootSure bool
	// essence returns the [outline.Block.Essence] of the finding's block in the view. The field is nil if the
	// block is not available.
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

// setFingerprints hashes the check, root module and address of each finding, together with a counter for the
// findings that share all three. The finding's text is not hashed, since a short secret could be guessed from its
// hash.
func setFingerprints(findings []Finding, shown func(name string) string) {
	counts := map[string]int{}
	for i, f := range findings {
		// The key is a string because its exact text is hashed. Any change to it changes every fingerprint.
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
	return reader{side: s, blocks: map[string][]*viewBlock{}, lines: map[string][][]byte{}}
}

// A viewBlock is a block of the view. Many findings may be in one block, so its body and its essence are each
// computed at most once.
type viewBlock struct {
	outline.Block
	body    func() *hclsyntax.Body
	essence func() string
}

func reported(p scanner.Place) locate.Reported {
	return locate.Reported{Path: p.Path, Start: hcl.Pos{Line: p.First}, End: hcl.Pos{Line: p.Last}}
}

// read locates a finding on disk, and works out its root module and its address.
func (r reader) read(from scanner.Finding) Finding {
	f := Finding{Finding: from}
	for _, p := range append([]scanner.Place{f.Place}, f.Callers...) {
		origin, ok := r.scan.Locator.Locate(reported(p))
		if !ok {
			continue
		}
		// The first place that can be located is the finding's place. In a module that the scanner has fetched,
		// that is a module call.
		if f.files == nil {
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

// textAt returns the text on the lines of a place, with each run of white space reduced to one space.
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

// blockAt returns the top-level block at a place in the view, or nil.
func (r reader) blockAt(p scanner.Place) *viewBlock {
	blocks, isRead := r.blocks[p.Path]
	if !isRead {
		found, _ := outline.Read(p.Path, r.scan.Locator.ViewText(reported(p))) // The blocks before a syntax error are enough.
		for _, b := range found {
			blocks = append(blocks, &viewBlock{Block: b, body: sync.OnceValue(b.Parse), essence: sync.OnceValue(b.Essence)})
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
