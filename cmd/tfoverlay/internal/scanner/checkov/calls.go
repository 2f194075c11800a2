package checkov

import (
	"bytes"
	"fmt"
	"path"
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
)

// callSuffix and the number of a directory are appended to the name of each module call that PrepareTwin renames.
// For example, module.db becomes module.db_tfoverlay3.
const callSuffix = "_tfoverlay"

var suffixedCall = regexp.MustCompile(callSuffix + `\d+`)

// withoutCallSuffixes returns an address as it is on disk.
func withoutCallSuffixes(address string) string { return suffixedCall.ReplaceAllString(address, "") }

// PrepareTwin implements [review.Preparer]. Checkov reports one finding for each address, whichever root
// modules have it, so an old hole in one root module would hide a new hole in the next. PrepareTwin
// therefore renames the module calls, until no two directories have a call of the same name. No line moves.
func (Scanner) PrepareTwin(t *twin.Twin) map[*plan.File][]byte {
	// A baseline and a plan both refer to module calls by their real names.
	if t.Tool.Has("--baseline") || t.Tool.Has("--repo-root-for-plan-enrichment") {
		return nil
	}
	texts := map[*plan.File][]byte{}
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
				texts[f] = renameCalls(f.Text, shared, fmt.Sprint(callSuffix, i))
			}
		}
	}
	return texts
}

// renameCalls adds a suffix to the given names wherever they follow the word "module": in a block header such as
// module "db", and in a reference such as module.db.
func renameCalls(text []byte, names map[string]bool, suffix string) []byte {
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos) // Checkov drops a file with a syntax error anyway.
	var renamed bytes.Buffer
	copied := 0 // how much of text is already in renamed
	followsModule := false
	followsDot := false // In var.module.db, the word "module" is only an attribute.
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOQuote, hclsyntax.TokenComment, hclsyntax.TokenNewline:
			// These tokens may stand between "module" and the name.
		case hclsyntax.TokenDot:
			followsDot = true
		default:
			if end := token.Range.End.Byte; followsModule && names[string(token.Bytes)] {
				renamed.Write(text[copied:end])
				renamed.WriteString(suffix)
				copied = end
			}
			followsModule = token.Type == hclsyntax.TokenIdent && string(token.Bytes) == "module" && !followsDot
			followsDot = false
		}
	}
	return append(renamed.Bytes(), text[copied:]...)
}
