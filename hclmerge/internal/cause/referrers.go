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

// referrers returns the resources and data sources that are attached to the receiver. It returns nil
// unless the receiver is itself a resource or a data source.
//
// A block is attached if one of its arguments is a bare reference to the receiver, as in
// bucket = aws_s3_bucket.b.id. A block that only mentions the receiver, as within a name or a policy,
// does not change what a scanner finds in the receiver.
//
// Parsing every resource would cost as much as the scan. So a text search first finds the blocks that
// mention the receiver, and only those blocks are parsed.
func (it *item) referrers() (found []*item) {
	if !it.isResourceOrData() {
		return nil
	}
	m := it.file.module
	at := address{kind: it.Name, typ: it.Labels[0], name: it.Labels[1]}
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

// indexMentions fills in m.mentions.
func (m *module) indexMentions() {
	m.mentions = map[address][]*item{}
	starts := map[string]bool{} // the names that a reference to a resource can start with
	for _, block := range m.resources {
		starts[block.Name] = true
		starts[block.Labels[0]] = true
	}
	for _, block := range m.resources {
		m.indexMentionsIn(block, starts)
	}
}

// indexMentionsIn records the addresses that the text of one block mentions. It looks
// only at dotted names whose first name is in starts.
func (m *module) indexMentionsIn(block *item, starts map[string]bool) {
	mustParse := false
	for _, part := range block.parts() {
		eachDottedName(part.Value, func(names [][]byte, mayGoOn bool) {
			if !starts[string(names[0])] {
				return
			}
			at, _ := roughReference(names).resource()
			m.addMention(at, block)
			if at.name == "" && mayGoOn {
				// A space or a comment may have split the address, as in aws_vpc .main.
				mustParse = true
			}
		})
	}
	if mustParse {
		for at := range block.targets() {
			m.addMention(at, block)
		}
	}
}

// addMention records that a block mentions an address, if the module declares that address.
func (m *module) addMention(at address, block *item) {
	if m.blocks[at] == nil {
		return
	}
	// Blocks are indexed one at a time, so a repeat can only be at the end of the list.
	list := m.mentions[at]
	if len(list) == 0 || list[len(list)-1] != block {
		m.mentions[at] = append(list, block)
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
		case inner.isUnused(): // The view does not have this item.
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
// aws_vpc.main.id, even in a comment or in plain text.
//
// A reference may have spaces and comments around its dots, and these end a run early.
// The argument mayGoOn is set if the next thing after the run is a dot or may start a
// comment. The slice of names is reused from call to call.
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
		mayGoOn := len(rest) > 0 && slices.Contains([]byte("./#"), rest[0])
		visit(names, mayGoOn)
		names = names[:0]
	}
}

// isInName reports whether c can be a byte of a name. A digit or a hyphen cannot start a name.
func isInName(c byte, isPastStart bool) bool {
	switch {
	case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', c == '_', c >= utf8.RuneSelf:
		return true
	case '0' <= c && c <= '9', c == '-':
		return isPastStart
	}
	return false
}

// appendStrings appends the keys and strings within a JSON value, with their escapes
// decoded. A quote follows each, so that a name cannot run on into the next string.
func appendStrings(text []byte, v source.Span) []byte {
	if v.Len() == 0 { // The key of an array's element is empty.
		return text
	}
	if skim.IsString(v) {
		text = append(text, skim.Unquote(v)...)
		return append(text, '"')
	}
	for m := range skim.Members(v) {
		text = appendStrings(text, m.Key)
		text = appendStrings(text, m.Value)
	}
	return text
}
