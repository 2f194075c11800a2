package source

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestPosAgreesWithHCL(t *testing.T) {
	long := strings.Repeat(`"é", "a", `, 200) // Past the marks along a line.
	f := &File{Text: []byte(BOM + "a = 1\r\n\tb = [\"e\u0301🇳🇴\", " + long + "x]\n")}
	tokens, _ := hclsyntax.LexConfig(f.Text, "", hcl.InitialPos)
	for _, token := range tokens {
		if got := f.Pos(token.Range.Start.Byte); got != token.Range.Start {
			t.Fatalf("%q is at %v, and we have %v", token.Bytes, token.Range.Start, got)
		}
	}
	if got := (&File{Text: []byte("\t1"), Syntax: JSON}).Pos(1); got.Column != 3 {
		t.Errorf("a tab in JSON is two columns, and we have %v", got)
	}
}

func TestOrigins(t *testing.T) {
	base := &File{Name: "base", Text: []byte("one\ntwo\nthree\n")}
	other := &File{Name: "other", Text: []byte("\n\n2 and more"), Override: true}
	computed := Computed("computed", other.Span(2, 3))
	b := NewBuffer(0)
	b.Copy(base.Span(0, 4))
	b.Copy(computed)
	b.Join("\n")
	b.Copy(base.Span(8, 14))
	if got := string(b.Bytes()); got != "one\ncomputed\nthree\n" || !computed.File.Override {
		t.Fatalf("got %q, and Override is %v", got, computed.File.Override)
	}
	trace := b.Finish(Native, base)
	at := func(line, column int) hcl.Pos { return hcl.Pos{Line: line, Column: column} }
	for want, r := range map[string]hcl.Range{
		"base:1,2-4":          {Start: at(1, 2), End: at(1, 4)},
		"other:3,1-2":         {Start: at(2, 3), End: at(2, 5)},
		"other:3,0-0":         {Start: at(2, 0), End: at(3, 0)},
		"base:1,1-3,3":        {Start: at(1, 1), End: at(3, 3)},
		"base:3,2-2":          {Start: hcl.Pos{Byte: 14}},
		"there is no line 9":  {Start: at(9, 1)},
		"there is no byte 99": {Start: hcl.Pos{Byte: 99}},
		"the range ends on line 1, before it starts": {Start: at(3, 1), End: at(1, 1)},
	} {
		origin, err := trace.Origin(r)
		got := origin.String()
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%v leads to %s, want %s", r, got, want)
		}
	}
}
