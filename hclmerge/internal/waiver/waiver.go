// Package waiver knows the comments that tell a scanner to keep quiet, and how
// far each of them reaches.
package waiver

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A Reach is what a waiver covers.
type Reach uint8

// The reaches.
const (
	Nothing    Reach = iota
	NextLine         // what starts on its own line or the next
	WholeBlock       // the top-level block that it is in
	WholeFile
)

// A marker is the text by which a scanner knows a waiver.
type marker struct {
	text    string
	scanner string
	reach   Reach
}

const trivy = "Trivy"

// markers has every kind of waiver. The first row that a comment matches counts,
// so the widest reach comes first.
var markers = []marker{
	{"checkov:skip", "Checkov", WholeBlock},
	{"bridgecrew:skip", "Checkov", WholeBlock},
	{"cortex:skip", "Checkov", WholeBlock},
	{"ts:skip", "Terrascan", WholeBlock},
	{"ts:maxseverity", "Terrascan", WholeBlock},
	{"ts:minseverity", "Terrascan", WholeBlock},

	{"tflint-ignore-file", "tflint", WholeFile},
	{"kics-scan enable=", "KICS", WholeFile},
	{"kics-scan disable=", "KICS", WholeFile},

	{"kics-scan ignore-line", "KICS", NextLine},
	{"kics-scan ignore-block", "KICS", NextLine},
	{"kics-scan ignore", "KICS", WholeFile}, // It comes after the two that start with it.
	{"nosemgrep", "Semgrep", NextLine},
	{"tflint-ignore", "tflint", NextLine},
	{"trivy:ignore", trivy, NextLine},
	{"trivy:exp", trivy, NextLine},
	{"trivy:ws", trivy, NextLine},
	{"tfsec:ignore", trivy, NextLine},
	{"tfsec:exp", trivy, NextLine},
	{"tfsec:ws", trivy, NextLine},
}

// ReachOf returns what the first kind of waiver in text covers.
func ReachOf(text []byte) Reach {
	if bytes.IndexByte(text, '#') < 0 && bytes.IndexByte(text, '/') < 0 {
		return Nothing
	}
	for _, m := range markers {
		if m.isIn(text) {
			return m.reach
		}
	}
	return Nothing
}

// isIn reports whether text has the marker. Checkov finds its own within any
// word, but "hosts:skip" is nothing to the others.
func (m marker) isIn(text []byte) bool {
	for {
		before, after, found := bytes.Cut(text, []byte(m.text))
		if last, _ := utf8.DecodeLastRune(before); !found || m.scanner == "Checkov" || !unicode.IsLetter(last) {
			return found
		}
		text = after
	}
}

// In returns the waivers of one reach among the comments of a native item.
func In(item *tree.Node, reach Reach) []source.Span {
	if item.JSON() || ReachOf(item.Lines.Bytes()) == Nothing {
		return nil
	}
	return slices.DeleteFunc(skim.Comments(item.Lines), func(c source.Span) bool { return ReachOf(c.Bytes()) != reach })
}

// OnBlock returns the waivers in a block's own lines that cover it as a whole.
func OnBlock(block *tree.Node) (found []source.Span) {
	if block.JSON() {
		// CDKTF writes Checkov's as "//": {"checkov": {"skip": ...}}.
		for m := range skim.Members(block.Value) {
			if string(m.Key.Bytes()) == `"//"` && skim.IsObject(m.Value) && bytes.Contains(m.Value.Bytes(), []byte(`"checkov"`)) {
				found = append(found, m.Key)
			}
		}
		return append(found, covering(wordsIn(block.Value), block.Value)...)
	}
	found = In(block, WholeBlock)
	inside := block.Inside()
	for _, w := range In(block, NextLine) {
		if w.Start < inside.Start || w.Start >= inside.End {
			found = append(found, w)
		}
	}
	return found
}

// Above returns the line above a native item, if a waiver trails it and so
// covers the item as well.
func Above(item *tree.Node) (source.Span, bool) {
	if item.JSON() || item.Lines.Start == 0 {
		return source.Span{}, false
	}
	f, end := item.File(), item.Lines.Start-1
	line := f.Span(bytes.LastIndexByte(f.Text[:end], '\n')+1, end).Trim()
	return line, ReachOf(line.Bytes()) == NextLine
}

// OnFile returns the waivers of all of f, which stand in the comments at its top.
func OnFile(f *source.File) (found []source.Span) {
	if f.JSON() {
		return onJSONFile(f)
	}
	for _, comment := range skim.LeadingComments(f.All()) {
		if ReachOf(comment.Bytes()) == WholeFile {
			found = append(found, comment)
		}
	}
	return found
}

// A Set holds comments. The zero value is empty.
type Set struct {
	ends map[source.Span]int // by the empty span at the start of each
}

// Add puts a comment in the set.
func (s *Set) Add(comment source.Span) {
	if s.ends == nil {
		s.ends = map[source.Span]int{}
	}
	s.ends[comment.Head(0)] = comment.End
}

// Has reports whether text is one of the comments, and no more.
func (s *Set) Has(text source.Span) bool {
	end, ok := s.ends[text.Head(0)]
	return ok && end == text.End
}

// Within returns those of the comments that lie in text, in order.
func (s *Set) Within(text source.Span) (found []source.Span) {
	for i := text.Start; len(s.ends) > 0 && i < text.End; i++ {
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
