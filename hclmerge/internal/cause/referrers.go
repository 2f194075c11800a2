package cause

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// referrers returns the resources and data sources that are attached to it, if it is one itself.
// Those have an argument that is a bare reference to it, as in bucket = aws_s3_bucket.b.id. One that
// only mentions it, as in a name or a policy, does not change what a scanner finds in it.
//
// To parse every resource would cost as much as the scan. So a search of their
// text finds those that mention it, and only those are parsed.
func (it *item) referrers() (found []*item) {
	if it.Name != "resource" && it.Name != "data" || len(it.Labels) != 2 {
		return nil
	}
	m, at := it.file.module, address{it.Name, it.Labels[0], it.Labels[1]}
	if m.mentions == nil {
		m.indexMentions()
	}
	for _, other := range m.mentions[at] {
		if other.targets()[at] {
			found = append(found, other)
		}
	}
	return found
}

func (m *module) indexMentions() {
	m.mentions = map[address][]*item{}
	starts := map[string]bool{} // the names that a reference to a resource can start with
	for _, block := range m.resources {
		starts[block.Name], starts[block.Labels[0]] = true, true
	}
	for _, block := range m.resources {
		add := func(at address) {
			if list := m.mentions[at]; m.blocks[at] != nil && (len(list) == 0 || list[len(list)-1] != block) {
				m.mentions[at] = append(list, block)
			}
		}
		mustParse := false
		for _, part := range block.parts() {
			eachDottedName(part.Value, func(names [][]byte, mayGoOn bool) {
				if starts[string(names[0])] {
					at, _ := roughReference(names).resource()
					add(at)
					mustParse = mustParse || at.name == "" && mayGoOn
				}
			})
		}
		if mustParse {
			for at := range block.targets() {
				add(at)
			}
		}
	}
}

// targets returns the resources that a block of the view has a bare reference to.
func (it *item) targets() map[address]bool {
	if it.refersTo != nil {
		return it.refersTo
	}
	it.refersTo = map[address]bool{}
	for pending := it.parts(); len(pending) > 0; pending = pending[1:] {
		switch inner := pending[0]; {
		case inner.isUnused():
		case inner.Form == tree.Block:
			pending = append(pending, inner.children()...)
		default:
			if parsed, err := expr.Parse(inner.Value, inner.Mode); err == nil {
				at, _ := stepsOf(unwrapped(parsed.Expression)).resource()
				it.refersTo[at] = true
			}
		}
	}
	return it.refersTo
}

// unwrapped returns an expression without the parentheses or the "${}" around it.
func unwrapped(e hclsyntax.Expression) hclsyntax.Expression {
	switch e := e.(type) {
	case *hclsyntax.TemplateWrapExpr:
		return unwrapped(e.Wrapped)
	case *hclsyntax.ParenthesesExpr:
		return unwrapped(e.Expression)
	}
	return e
}

// eachDottedName calls visit for each run of names that dots join, such as
// aws_vpc.main.id, even in a comment or in plain text. A reference may have spaces
// and comments around its dots, and mayGoOn says that the run could be cut short
// by those. The slice is reused from call to call.
func eachDottedName(v source.Span, visit func(names [][]byte, mayGoOn bool)) {
	text := v.Bytes()
	if v.File.JSON() && bytes.IndexByte(text, '\\') >= 0 {
		text = appendStrings(nil, v)
	}
	var names [][]byte
	for i := 0; i < len(text); i++ {
		start := i
		for i < len(text) && isInName(text[i], i > start) {
			i++
		}
		if i == start {
			continue
		}
		names = append(names, text[start:i])
		if i+1 < len(text) && text[i] == '.' && isInName(text[i+1], false) {
			continue
		}
		rest := bytes.TrimLeft(text[i:], " \t\r\n")
		visit(names, len(rest) > 0 && slices.Contains([]byte("./#"), rest[0]))
		names = names[:0]
	}
}

func isInName(c byte, isPastStart bool) bool {
	isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c >= utf8.RuneSelf
	return isLetter || isPastStart && (c == '-' || '0' <= c && c <= '9')
}

// appendStrings appends the keys and strings within a JSON value, with their
// escapes decoded and a quote after each.
func appendStrings(text []byte, v source.Span) []byte {
	if v.Len() > 0 && skim.IsString(v) {
		return append(append(text, skim.Unquote(v)...), '"')
	}
	if v.Len() > 0 {
		for m := range skim.Members(v) {
			text = appendStrings(appendStrings(text, m.Key), m.Value)
		}
	}
	return text
}
