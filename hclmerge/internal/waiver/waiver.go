// Package waiver knows the comments that tell a scanner to skip a finding, and how far each
// comment reaches. It also reads the comments that accept one of tfoverlay's own warnings.
package waiver

import (
	"bytes"
	"regexp"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Reach is what a waiver covers. A comment with several waivers has the union of
// their reaches.
type Reach uint8

// The reaches.
const (
	NextLine   Reach = 1 << iota // whatever starts on the waiver's line or the next line
	WholeBlock                   // the top-level block that holds the waiver
	WholeFile

	Anything = NextLine | WholeBlock | WholeFile
)

// A marker is the text by which a scanner knows a waiver.
type marker struct {
	text    string
	scanner string
	reach   Reach
}

// The scanners that find their markers in a special way.
const (
	checkov = "checkov" // finds a marker in the middle of a word, and in strings
	kics    = "kics"    // ignores case
	semgrep = "semgrep" // ignores case
	trivy   = "trivy"   // also reads the "//" properties of JSON
)

// markers has every kind of waiver.
var markers = []marker{
	{"trivy:ignore", trivy, NextLine},
	{"trivy:exp", trivy, NextLine},
	{"trivy:ws", trivy, NextLine},
	{"tfsec:ignore", trivy, NextLine},
	{"tfsec:exp", trivy, NextLine},
	{"tfsec:ws", trivy, NextLine},
	{"tflint-ignore", "tflint", NextLine},
	{"nosem", semgrep, NextLine}, // or nosemgrep
	{"kics-scan ignore-line", kics, NextLine},
	{"kics-scan ignore-block", kics, NextLine},

	{"checkov:skip", checkov, WholeBlock},
	{"bridgecrew:skip", checkov, WholeBlock},
	{"cortex:skip", checkov, WholeBlock},
	{"ts:skip", "terrascan", WholeBlock},
	{"ts:maxseverity", "terrascan", WholeBlock},
	{"ts:minseverity", "terrascan", WholeBlock},

	{"tflint-ignore-file", "tflint", WholeFile},
	{"kics-scan ignore", kics, WholeFile},
	{"kics-scan enable=", kics, WholeFile},
	{"kics-scan disable=", kics, WholeFile},
}

// Covers reports whether some comment in text has a waiver of the given reach.
func Covers(text []byte, reach Reach) bool {
	return bytes.ContainsAny(text, "#/") && hasMarker(text, reach)
}

// hasMarker reports whether text has a marker of the given reach, in a comment or not.
func hasMarker(text []byte, reach Reach) bool {
	var lower []byte // text in lower case, made when it is first needed
	for _, m := range markers {
		if m.reach&reach == 0 {
			continue
		}
		searched := text
		if m.takesAnyCase() {
			if lower == nil {
				lower = bytes.ToLower(text)
			}
			searched = lower
		}
		if m.isIn(searched) {
			return true
		}
	}
	return false
}

func (m marker) takesAnyCase() bool { return m.scanner == kics || m.scanner == semgrep }

// onlySecrets matches what follows Checkov's marker in a waiver that names only secrets checks.
// Such a waiver covers the line beside it and not the block, so it moves with its item like
// any other comment.
var onlySecrets = regexp.MustCompile(`^= *(CKV_SECRET_\d+, *)*CKV_SECRET_\d+($|[^\d,])`)

func (m marker) isIn(text []byte) bool { return len(m.find(text)) > 0 }

// find returns the text that follows each use of the marker. A marker within a longer name
// does not count: "hosts:skip" is not Terrascan's "ts:skip", and "tflint-ignore-file" is not
// "tflint-ignore".
func (m marker) find(text []byte) (rests [][]byte) {
	for {
		before, after, found := bytes.Cut(text, []byte(m.text))
		if !found {
			return rests
		}
		last, _ := utf8.DecodeLastRune(before)
		startsHere := m.scanner == checkov || !unicode.IsLetter(last)
		endsHere := !bytes.HasPrefix(after, []byte("-"))
		if startsHere && endsHere && !onlySecrets.Match(after) {
			rests = append(rests, after)
		}
		text = after
	}
}

// In returns the waivers of some reach among the comments of a native item.
func In(item *tree.Node, reach Reach) []source.Span {
	if item.JSON() || !Covers(item.Lines.Bytes(), reach) {
		return nil
	}
	return slices.DeleteFunc(skim.Comments(item.Lines), func(c source.Span) bool { return !Covers(c.Bytes(), reach) })
}

// InStrings returns the first use of each of Checkov's markers in the strings of a native
// item. Checkov takes such text for a waiver of the block, though the text is data.
func InStrings(item *tree.Node) (found []source.Span) {
	if item.JSON() || !bytes.Contains(item.Value.Bytes(), []byte(":skip=")) {
		return nil
	}
	// Search a copy of the item in which the comments are blanked out.
	text := bytes.Clone(item.Lines.Bytes())
	for _, c := range skim.Comments(item.Lines) {
		clear(text[c.Start-item.Lines.Start : c.End-item.Lines.Start])
	}
	for _, m := range markers {
		if m.scanner != checkov {
			continue
		}
		if i := bytes.Index(text, []byte(m.text+"=")); i >= 0 {
			found = append(found, item.File().Span(item.Lines.Start+i, item.Lines.End).Head(len(m.text)))
		}
	}
	return found
}

// OnBlock returns the waivers in a block's own lines that cover it as a whole.
func OnBlock(block *tree.Node) (found []source.Span) {
	if block.JSON() {
		return covering(wordsIn(block.Value), block.Value) // Checkov honours no waiver in JSON.
	}
	found = In(block, WholeBlock)
	f, inside := block.File(), block.Inside()
	opening := f.Text[block.Lines.Start:inside.Start]
	closing := f.Text[inside.End:block.Lines.End]
	if !Covers(opening, NextLine) && !Covers(closing, NextLine) {
		return found
	}
	// A waiver after the closing brace covers the block only if the block is on one line.
	// On an override it counts in any case, because the merge drops it and must say so.
	isOneLine := !bytes.Contains(block.Value.Bytes(), []byte("\n"))
	closingCounts := isOneLine || block.InOverride()
	for _, w := range In(block, NextLine) {
		inOpening, inClosing := w.Start < inside.Start, w.Start >= inside.End
		if inOpening || (inClosing && closingCounts) {
			found = append(found, w)
		}
	}
	return found
}

// Above returns the waiver at the end of the line above a native item, which covers the item
// as well. If Above cannot tell where the comment starts, it returns the whole line.
func Above(item *tree.Node) (source.Span, bool) {
	if item.JSON() || item.Lines.Start == 0 {
		return source.Span{}, false
	}
	f, end := item.File(), item.Lines.Start-1
	line := f.Span(bytes.LastIndexByte(f.Text[:end], '\n')+1, end).Trim()
	if !Covers(line.Bytes(), NextLine) {
		return source.Span{}, false
	}
	if comments := skim.Comments(line); len(comments) > 0 {
		line = comments[len(comments)-1]
	}
	return line, true
}

// OnFile returns the waivers that cover all of f. They are in the comments at the top of a
// native file, or in the "//" property of a JSON file's root.
func OnFile(f *source.File) (found []source.Span) {
	if f.JSON() {
		return onJSONFile(f)
	}
	for _, comment := range skim.LeadingComments(f.All()) {
		if Covers(comment.Bytes(), WholeFile) {
			found = append(found, comment)
		}
	}
	return found
}

// A Set holds comments. The zero value is empty.
type Set struct {
	ends map[source.Span]int // the end offset of each comment, by the empty span at its start
}

// Add puts a comment in the set.
func (s *Set) Add(comment source.Span) {
	if s.ends == nil {
		s.ends = map[source.Span]int{}
	}
	s.ends[comment.Head(0)] = comment.End
}

// Has reports whether text is exactly one of the comments in the set.
func (s *Set) Has(text source.Span) bool {
	end, ok := s.ends[text.Head(0)]
	return ok && end == text.End
}

// Within returns the comments of the set that lie in text, in order.
func (s *Set) Within(text source.Span) (found []source.Span) {
	if len(s.ends) == 0 {
		return nil
	}
	for i := text.Start; i < text.End; i++ {
		if c := text.File.Text[i]; c != '#' && c != '/' {
			continue
		}
		if end, ok := s.ends[text.File.Span(i, i)]; ok && end <= text.End {
			found = append(found, text.File.Span(i, end))
			i = end - 1
		}
	}
	return found
}
