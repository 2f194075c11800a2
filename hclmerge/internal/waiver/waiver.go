// Package waiver knows the comments that tell a scanner to keep quiet, and how far each
// of them reaches. It also reads those that accept a warning of tfoverlay's own.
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
	NextLine   Reach = 1 << iota // what starts on its own line or the next
	WholeBlock                   // the top-level block that it is in
	WholeFile

	Anything = NextLine | WholeBlock | WholeFile
)

// A marker is the text by which a scanner knows a waiver.
type marker struct {
	text    string
	scanner string
	reach   Reach
}

// The scanners that have a way of their own to find a marker.
const (
	checkov = "checkov" // within any word, and in strings
	kics    = "kics"    // in any case
	semgrep = "semgrep" // in any case
	trivy   = "trivy"   // in the "//" of JSON too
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

func hasMarker(text []byte, reach Reach) bool {
	var lower []byte
	return slices.ContainsFunc(markers, func(m marker) bool {
		switch {
		case m.reach&reach == 0:
			return false
		case !m.takesAnyCase():
			return m.isIn(text)
		case lower == nil:
			lower = bytes.ToLower(text)
		}
		return m.isIn(lower)
	})
}

func (m marker) takesAnyCase() bool { return m.scanner == kics || m.scanner == semgrep }

// onlySecrets matches the rest of a waiver of Checkov's that is only for secrets. That covers the line
// beside it and not the block, so it travels with its item as any comment does.
var onlySecrets = regexp.MustCompile(`^= *(CKV_SECRET_\d+, *)*CKV_SECRET_\d+($|[^\d,])`)

func (m marker) isIn(text []byte) bool { return len(m.find(text)) > 0 }

// find returns what follows each use of the marker in text. "hosts:skip" is not Terrascan's, and
// "tflint-ignore-file" is not "tflint-ignore".
func (m marker) find(text []byte) (rests [][]byte) {
	for {
		before, after, found := bytes.Cut(text, []byte(m.text))
		if !found {
			return rests
		}
		last, _ := utf8.DecodeLastRune(before)
		isMarker := (m.scanner == checkov || !unicode.IsLetter(last)) && !bytes.HasPrefix(after, []byte("-"))
		if isMarker && !onlySecrets.Match(after) {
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

// InStrings returns the first of each of Checkov's markers in the strings of a
// native item. Checkov takes it for a waiver of the block, though it is data.
func InStrings(item *tree.Node) (found []source.Span) {
	if item.JSON() || !bytes.Contains(item.Value.Bytes(), []byte(":skip=")) {
		return nil
	}
	text := bytes.Clone(item.Lines.Bytes())
	for _, c := range skim.Comments(item.Lines) {
		clear(text[c.Start-item.Lines.Start : c.End-item.Lines.Start])
	}
	for _, m := range markers {
		if i := bytes.Index(text, []byte(m.text+"=")); i >= 0 && m.scanner == checkov {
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
	if !Covers(f.Text[block.Lines.Start:inside.Start], NextLine) && !Covers(f.Text[inside.End:block.Lines.End], NextLine) {
		return found
	}
	for _, w := range In(block, NextLine) {
		// After the closing brace of a longer block, it covers only what follows. But an override's is lost all the same.
		isOnFirstLine := !bytes.Contains(block.Value.Bytes(), []byte("\n"))
		if w.Start < inside.Start || w.Start >= inside.End && (isOnFirstLine || block.InOverride()) {
			found = append(found, w)
		}
	}
	return found
}

// Above returns the waiver that trails the line above a native item, and so covers
// the item as well. If it cannot tell where that starts, it returns the line.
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

// OnFile returns the waivers of all of f, which stand in the comments at its top.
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
