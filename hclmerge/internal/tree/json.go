package tree

import (
	"fmt"
	"slices"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// CommentKey is the property that holds a comment in a JSON body.
const CommentKey = "//"

// properties returns a node for each wanted property of a JSON body, except the comments.
func properties(body source.Span, wanted func(key []byte) bool) (nodes []*Node, err *skim.Error) {
	err = eachProperty(body, func(m skim.Member) *skim.Error {
		name := skim.Unquote(m.Key)
		if name == CommentKey {
			return nil
		}
		if wanted == nil || wanted([]byte(name)) {
			nodes = append(nodes, &Node{Name: name, Header: m.Key, Value: m.Value})
		}
		return nil
	})
	return nodes, err
}

// eachProperty visits the properties of an object, or of an array of objects. hcl
// accepts either form wherever it expects a body or a level of labels.
func eachProperty(v source.Span, visit func(skim.Member) *skim.Error) *skim.Error {
	objects := []source.Span{v}
	switch {
	case skim.IsNull(v):
		return nil
	case skim.IsArray(v):
		objects = elements(v)
	}
	for _, object := range objects {
		if !skim.IsObject(object) {
			return &skim.Error{At: object.Head(1), Reason: "a JSON object is needed here, for a block's labels or its contents"}
		}
		for m := range skim.Members(object) {
			if err := visit(m); err != nil {
				return err
			}
		}
	}
	return nil
}

func elements(array source.Span) (values []source.Span) {
	for m := range skim.Members(array) {
		values = append(values, m.Value)
	}
	return values
}

// Blocks reads a property as blocks with the given number of labels. If wanted is not
// nil, it is called at each label with the [Node.Key] up to that label. Everything
// under the label is skipped if wanted returns false.
//
// A null or [] where a body belongs is not a block, and is returned as a Property.
func (n *Node) Blocks(labels int, wanted func(key []byte) bool) ([]*Node, *skim.Error) {
	if labels == 0 {
		return n.bodies()
	}
	var blocks []*Node
	labelled := false
	err := eachProperty(n.Value, func(m skim.Member) *skim.Error {
		labelled = true
		inner := Node{
			Name:    n.Name,
			Labels:  append(slices.Clip(n.Labels), skim.Unquote(m.Key)),
			Header:  m.Key,
			Value:   m.Value,
			Waivers: n.Waivers,
		}
		if wanted != nil && !wanted([]byte(inner.Key())) {
			return nil
		}
		found, err := inner.Blocks(labels-1, wanted)
		blocks = append(blocks, found...)
		return err
	})
	if err == nil && !labelled {
		reason := fmt.Sprintf("a property is needed here, whose name is a label of the %s block", n)
		err = &skim.Error{At: n.Value.Head(1), Reason: reason}
	}
	return blocks, err
}

// bodies reads a property that has no more labels. An object is one block, and an array
// has one block for each element.
func (n *Node) bodies() ([]*Node, *skim.Error) {
	values := []source.Span{n.Value}
	switch {
	case n.Vacant():
		return []*Node{n}, nil
	case skim.IsArray(n.Value):
		values = elements(n.Value)
	}
	blocks := make([]*Node, len(values))
	for i, v := range values {
		if !skim.IsObject(v) {
			// A body may also be null, or an array of objects. The walk only checks for that shape.
			if err := eachProperty(v, func(skim.Member) *skim.Error { return nil }); err != nil {
				return nil, err
			}
		}
		blocks[i] = &Node{Form: Block, Name: n.Name, Labels: n.Labels, Header: n.Header, Value: v, Waivers: n.Waivers}
		if len(values) > 1 {
			blocks[i].Header = v.Head(1)
		}
	}
	return blocks, nil
}

// Vacant reports whether n is a JSON null or []. Read as blocks, such a value gives no block.
func (n *Node) Vacant() bool {
	if !n.JSON() {
		return false
	}
	isEmptyArray := skim.IsArray(n.Value) && skim.IsEmpty(n.Value)
	return isEmptyArray || skim.IsNull(n.Value)
}
