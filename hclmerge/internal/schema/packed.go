package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The shapes of a provider are its schemas without what JSON itself tells: they
// lack the arguments that can hold no object. As text they are:
//
//	6.46.0                      the provider's version
//	resource aws_instance 2     a line for each type, with the number of its body
//	                            a blank line
//	port self                   a line for each body, from 0, and none twice
//	tags rule[0 disk{0 named<0
//
// In a body, a name alone is an argument. A mark and the number of a body follow
// any other: { for a block, < for one with a label, and [ for Either. The body of
// an Either has all its names, since JSON must spell them all. One that only the
// provider can set is kept as an argument, which halves the size.

// Pack returns the shapes of s, which is the schemas of one provider.
func (s Set) Pack(version string) string {
	p := packer{numbers: map[string]int{}}
	var types []string
	for _, k := range slices.SortedFunc(maps.Keys(s), func(a, b key) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.block, b.block)) }) {
		types = append(types, fmt.Sprintf("%s %s %d\n", k.block, k.name, p.add(s[k], false)))
	}
	return version + "\n" + strings.Join(types, "") + "\n" + strings.Join(p.bodies, "\n")
}

type packer struct {
	bodies  []string
	numbers map[string]int
}

// add returns the number of a body.
func (p *packer) add(body Body, allNames bool) int {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(body)) {
		switch item := body[name]; {
		case item.Kind == Either && !item.readOnly:
			words = append(words, fmt.Sprint(name, "[", p.add(item.Body, true)))
		case item.Kind == Block && item.Labels > 0:
			words = append(words, fmt.Sprint(name, "<", p.add(item.Body, false)))
		case item.Kind == Block:
			words = append(words, fmt.Sprint(name, "{", p.add(item.Body, false)))
		case item.holdsObjects || allNames:
			words = append(words, name)
		}
	}
	line := strings.Join(words, " ")
	if _, known := p.numbers[line]; !known {
		p.numbers[line] = len(p.bodies)
		p.bodies = append(p.bodies, line)
	}
	return p.numbers[line]
}

// Shapes are those of one provider. They are safe for concurrent use. A module
// uses few of a provider's types, so each is read when it is first asked for.
type Shapes struct {
	Version string

	types  string   // their lines, each after a line end
	bodies []string // a line each

	mu       sync.Mutex
	byType   map[key]Body
	byNumber map[int]Body
}

// unpack reads what Pack wrote, as far as to find each line.
func unpack(text string) *Shapes {
	head, bodies, _ := strings.Cut(text, "\n\n")
	version, _, _ := strings.Cut(head, "\n")
	return &Shapes{Version: version, types: head, bodies: strings.Split(bodies, "\n"), byType: map[key]Body{}, byNumber: map[int]Body{}}
}

// body returns the one whose number starts a text.
func (s *Shapes) body(text string) Body {
	digits, _, _ := strings.Cut(text, "\n")
	number, err := strconv.Atoi(digits)
	if err != nil {
		return nil
	}
	if s.byNumber[number] == nil {
		s.byNumber[number] = s.unpackBody(s.bodies[number])
	}
	return s.byNumber[number]
}

func (s *Shapes) unpackBody(line string) Body {
	body := Body{}
	for word := range strings.FieldsSeq(line) {
		mark := strings.IndexAny(word, "{<[")
		if mark < 0 {
			body[word] = Item{Kind: Argument}
			continue
		}
		item := Item{Kind: Block, Body: s.body(word[mark+1:])}
		switch word[mark] {
		case '<':
			item.Labels = 1
		case '[':
			item.Kind = Either
		}
		body[word[:mark]] = item
	}
	return body
}

// Body returns the shapes within a top-level block, given its type and first
// label. It is nil if the provider has no such block.
func (s *Shapes) Body(block, label string) Body {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, known := s.byType[key{block, label}]
	if !known && !strings.ContainsAny(label, " \n") {
		_, number, _ := strings.Cut(s.types, "\n"+block+" "+label+" ")
		body = s.body(number)
		s.byType[key{block, label}] = body
	}
	return body
}
