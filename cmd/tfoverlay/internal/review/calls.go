package review

import (
	"bytes"
	"fmt"
	"path"
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
)

// callSuffix, with the number of a directory, ends the name of a module call that nameCallsApart
// has changed.
const callSuffix = "_tfoverlay"

var suffixedCall = regexp.MustCompile(callSuffix + `\d+`)

// withoutCallSuffixes returns an address as it is on disk.
func withoutCallSuffixes(address string) string { return suffixedCall.ReplaceAllString(address, "") }

// nameCallsApart changes the plan of a twin, so that no two directories have a module call of the
// same name. It is for a scanner that reports one finding for each address, whichever root modules
// have it: an old hole in one of them would hide a new one in the next. No line moves.
func nameCallsApart(t *twin.Twin) {
	if !t.Tool.MergesRoots {
		return
	}
	uses := map[string]int{}
	for _, call := range t.Plan.Calls() {
		uses[call.Name]++
	}
	for i, d := range t.Plan.Dirs() {
		shared := map[string]bool{}
		for _, call := range d.Calls {
			if uses[call.Name] > 1 {
				shared[call.Name] = true
			}
		}
		for _, f := range d.Files {
			if len(shared) > 0 && path.Ext(f.Name) == ".tf" {
				f.Text = renameCalls(f.Text, shared, fmt.Sprint(callSuffix, i))
			}
		}
	}
}

// renameCalls adds a suffix to some names, where they label a module block or refer to one.
func renameCalls(text []byte, names map[string]bool, suffix string) []byte {
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos) // The scanner drops a file with a fault.
	var renamed bytes.Buffer
	copied, followsModule, followsDot := 0, false, false
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOQuote, hclsyntax.TokenComment, hclsyntax.TokenNewline:
		case hclsyntax.TokenDot:
			followsDot = true
		default:
			if end := token.Range.End.Byte; followsModule && names[string(token.Bytes)] {
				renamed.Write(text[copied:end])
				renamed.WriteString(suffix)
				copied = end
			}
			followsModule, followsDot = token.Type == hclsyntax.TokenIdent && string(token.Bytes) == "module" && !followsDot, false
		}
	}
	return append(renamed.Bytes(), text[copied:]...)
}
