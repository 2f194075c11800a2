package waiver

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// JSON has no comments, but the engines pass over a property named "//", and two
// scanners read waivers there.

// A word is one of Trivy's waivers in a "//" property.
type word struct {
	text source.Span
	line int
}

// Trivy splits each line of a file at spaces, and so takes no word that has a
// quote or an escape stuck to it.
var trivyWord = regexp.MustCompile(`^[#/*]*((?:trivy|tfsec):(?:[^"\\]*:)?ignore:[^"\\]+)$`)

// wordsIn returns Trivy's waivers in the "//" properties of a JSON object.
func wordsIn(object source.Span) (words []word) {
	const most = 100 // Each may be copied for every item of a file that is one line.
	if !object.File.JSON() || !skim.IsObject(object) || !bytes.Contains(object.Bytes(), []byte("ignore:")) {
		return nil
	}
	for _, comment := range commentsIn(object) {
		start := comment.Start
		for text := range bytes.SplitSeq(comment.Bytes(), []byte(" ")) {
			if m := trivyWord.FindSubmatchIndex(text); m != nil && len(words) < most && !isOfAnotherScanner(text) {
				words = append(words, word{object.File.Span(start+m[2], start+m[3]), object.File.Pos(start).Line})
			}
			start += len(text) + 1
		}
	}
	return words
}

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

// covering returns the words that cover what starts at a place: those on its
// line, or on the one above.
func covering(words []word, start source.Span) (found []source.Span) {
	for _, w := range words {
		if line := start.File.Pos(start.Start).Line; line == w.line || line == w.line+1 {
			found = append(found, w.text)
		}
	}
	return found
}

// MarkItems gives the items of a JSON block the waivers in its "//" that cover
// them, and not the block as a whole.
func MarkItems(block *tree.Node, items []*tree.Node) {
	words := slices.DeleteFunc(wordsIn(block.Value), func(w word) bool { return covering([]word{w}, block.Value) != nil })
	for i := 0; len(words) > 0 && i < len(items); i++ {
		items[i].Waivers = covering(words, items[i].Header)
	}
}

// MarkBlock gives a JSON block the waivers in its "//" that cover it as a whole.
func MarkBlock(block *tree.Node) {
	block.Waivers = append(slices.Clip(block.Waivers), covering(wordsIn(block.Value), block.Value)...)
}

// MarkTopLevel gives the blocks of a JSON file the waivers in the "//" of its
// root that cover them.
func MarkTopLevel(f *source.File, blocks []*tree.Node) {
	words := wordsIn(f.All().Trim())
	for i := 0; len(words) > 0 && i < len(blocks); i++ {
		blocks[i].Waivers = covering(words, blocks[i].Value)
	}
}

var tflintFile = regexp.MustCompile(`^tflint-ignore-file: [\w-]+(?: *, *[\w-]+)*`)

// onJSONFile returns tflint's waiver in the "//" of the root of a valid file.
func onJSONFile(f *source.File) []source.Span {
	if !bytes.Contains(f.Text, []byte("tflint-ignore-file")) {
		return nil
	}
	for _, comment := range slices.Backward(commentsIn(f.All().Trim())) { // tflint reads the last.
		if !skim.IsString(comment) {
			continue
		}
		if text := tflintFile.FindString(skim.Unquote(comment)); text != "" {
			return []source.Span{source.Computed(text, comment)}
		}
		break
	}
	return nil
}
