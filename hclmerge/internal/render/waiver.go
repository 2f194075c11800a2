package render

import (
	"bytes"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
)

// A Reach is what a waiver covers. A waiver is a comment that tells a scanner to
// keep quiet.
type Reach uint8

// The reaches.
const (
	Nothing    Reach = iota
	NextLine         // what starts on its own line or the next
	WholeBlock       // the top-level block that it is in
	WholeFile
)

var waivers = []struct {
	marker []byte
	reach  Reach
}{
	{[]byte("checkov:skip"), WholeBlock},
	{[]byte("bridgecrew:skip"), WholeBlock},
	{[]byte("tflint-ignore-file"), WholeFile},
	{[]byte("tflint-ignore"), NextLine},
	{[]byte("trivy:ignore"), NextLine},
	{[]byte("trivy:exp"), NextLine},
	{[]byte("trivy:ws"), NextLine},
	{[]byte("tfsec:ignore"), NextLine},
	{[]byte("tfsec:exp"), NextLine},
	{[]byte("tfsec:ws"), NextLine},
}

// ReachOf returns what the first kind of waiver in text covers.
func ReachOf(text []byte) Reach {
	if !bytes.ContainsAny(text, "#/") {
		return Nothing
	}
	for _, w := range waivers {
		if bytes.Contains(text, w.marker) {
			return w.reach
		}
	}
	return Nothing
}

// Waivers returns the waivers in a run of whole native items.
func Waivers(items source.Span) []source.Span {
	if ReachOf(items.Bytes()) == Nothing {
		return nil
	}
	return slices.DeleteFunc(skim.Comments(items), func(c source.Span) bool { return ReachOf(c.Bytes()) == Nothing })
}

// endWaiver leaves a blank line if the last line holds a waiver, which would
// otherwise cover a line that it was not written for.
func (r *Renderer) endWaiver(next source.Span) {
	if ReachOf(r.lastLine()) != Nothing {
		r.out.Write(r.layout.EOL, next.Head(0))
	}
}

// lastLine returns the last line written, which must be complete.
func (r *Renderer) lastLine() []byte {
	text := bytes.TrimSuffix(r.out.Bytes(), []byte("\n"))
	return bytes.TrimSpace(text[bytes.LastIndexByte(text, '\n')+1:])
}
