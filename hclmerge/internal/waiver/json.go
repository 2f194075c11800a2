package waiver

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// JSON has no comments, but the engines ignore a property named "//", and Trivy and
// tflint read waivers there.

// A word is one of Trivy's waivers in a "//" property.
type word struct {
	text source.Span
	line int
}

// trivyWord matches a word that Trivy takes for a waiver. Trivy splits each line of a file at
// spaces, without decoding the JSON, so a word that touches a quote or an escape is no waiver.
var trivyWord = regexp.MustCompile(`^[#/*]*((?:trivy|tfsec):(?:[^"\\]*:)?ignore:[^"\\]+)$`)

// wordsIn returns Trivy's waivers in the "//" properties of a JSON object.
func wordsIn(object source.Span) (words []word) {
	// The words need a limit, since in a file of one line each word is copied to every item.
	const most = 100
	if !object.File.JSON() || !skim.IsObject(object) || !bytes.Contains(object.Bytes(), []byte("ignore:")) {
		return nil
	}
	for _, comment := range commentsIn(object) {
		start := comment.Start
		for text := range bytes.SplitSeq(comment.Bytes(), []byte(" ")) {
			match := trivyWord.FindSubmatchIndex(text)
			if match != nil && len(words) < most && !isOfAnotherScanner(text) {
				words = append(words, word{
					text: object.File.Span(start+match[2], start+match[3]),
					line: object.File.Pos(start).Line,
				})
			}
			start += len(text) + 1
		}
	}
	return words
}

// isOfAnotherScanner reports whether text has the marker of any scanner but Trivy.
func isOfAnotherScanner(text []byte) bool {
	return slices.ContainsFunc(markers, func(m marker) bool { return m.scanner != trivy && m.isIn(text) })
}

// commentsIn returns the values of the "//" properties of a JSON object.
func commentsIn(object source.Span) (values []source.Span) {
	for m := range skim.Members(object) {
		if string(m.Key.Bytes()) == `"`+tree.CommentKey+`"` {
			values = append(values, m.Value)
		}
	}
	return values
}

// covering returns the words that cover an item which begins at start. A word covers the
// item if it is on the same line, or on the line above.
func covering(words []word, start source.Span) (found []source.Span) {
	for _, w := range words {
		if line := start.File.Pos(start.Start).Line; line == w.line || line == w.line+1 {
			found = append(found, w.text)
		}
	}
	return found
}

// MarkItems sets the Waivers of each item of a JSON block, from the block's "//" properties.
// It leaves out the waivers that cover the block as a whole.
func MarkItems(block *tree.Node, items []*tree.Node) {
	coversBlock := func(w word) bool { return covering([]word{w}, block.Value) != nil }
	words := slices.DeleteFunc(wordsIn(block.Value), coversBlock)
	if len(words) == 0 {
		return
	}
	for _, item := range items {
		item.Waivers = covering(words, item.Header)
	}
}

// MarkBlock adds to the Waivers of a JSON block each waiver in the block's "//" properties
// that covers the block as a whole.
func MarkBlock(block *tree.Node) {
	found := covering(wordsIn(block.Value), block.Value)
	block.Waivers = append(slices.Clip(block.Waivers), found...)
}

// MarkTopLevel sets the Waivers of each top-level block of a JSON file, from the "//"
// properties of the file's root object.
func MarkTopLevel(f *source.File, blocks []*tree.Node) {
	words := wordsIn(f.All().Trim())
	if len(words) == 0 {
		return
	}
	for _, block := range blocks {
		block.Waivers = covering(words, block.Value)
	}
}

var tflintFile = regexp.MustCompile(`^tflint-ignore-file: [\w-]+(?: *, *[\w-]+)*`)

// onJSONFile returns tflint's waiver in the "//" of the root of a valid file.
func onJSONFile(f *source.File) []source.Span {
	if !bytes.Contains(f.Text, []byte("tflint-ignore-file")) {
		return nil
	}
	// If the root has several "//" strings, tflint reads only the last.
	for _, comment := range slices.Backward(commentsIn(f.All().Trim())) {
		if !skim.IsString(comment) {
			continue
		}
		text := tflintFile.FindString(skim.Unquote(comment))
		if text == "" {
			return nil
		}
		return []source.Span{source.Computed(text, comment)}
	}
	return nil
}
