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

// The shapes of a provider are its schemas without the arguments that can hold no
// object. Those arguments need no schema, since their JSON values cannot be mistaken
// for blocks. As text, the shapes are:
//
//	6.46.0                      the provider's version
//	resource aws_instance 2     a line for each type, with the number of its body
//	                            a blank line
//	port self                   a line for each distinct body, numbered from 0
//	tags rule[0 disk{0 named<0
//
// In a body, a name alone is an argument. Any other name is followed by a mark and
// the number of a body. The mark is { for a block, < for a block with a label, and
// [ for an Either. The body of an Either has all its names, since JSON must spell
// them all. An Either that only the provider can set is stored as an argument, which
// halves the size.

// Pack returns the text of the shapes for s, which must hold the schemas of one provider.
func (s Set) Pack(version string) string {
	p := packer{numbers: map[string]int{}}
	var types []string
	byName := func(a, b key) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.block, b.block)) }
	for _, k := range slices.SortedFunc(maps.Keys(s), byName) {
		number := p.add(s[k], false)
		types = append(types, fmt.Sprintf("%s %s %d\n", k.block, k.name, number))
	}
	return version + "\n" + strings.Join(types, "") + "\n" + strings.Join(p.bodies, "\n")
}

// A packer numbers the distinct bodies of a provider.
type packer struct {
	bodies  []string       // the line of each body
	numbers map[string]int // the index of each line in bodies
}

// add stores a body and the bodies nested in it, and returns the body's number. If allNames
// is set, the line also has the arguments that hold no objects.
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

// Shapes holds the shapes of one provider, and is safe for concurrent use. A module uses
// few of a provider's types, so each type is decoded when it is first asked for.
type Shapes struct {
	Version string

	types  string   // the line of each type, with a line end before it
	bodies []string // the line of each body

	mu       sync.Mutex
	byType   map[key]Body
	byNumber map[int]Body
}

// unpack splits the text that [Set.Pack] wrote into its sections. It decodes no body.
func unpack(text string) *Shapes {
	head, bodies, _ := strings.Cut(text, "\n\n")
	version, _, _ := strings.Cut(head, "\n")
	return &Shapes{
		Version:  version,
		types:    head,
		bodies:   strings.Split(bodies, "\n"),
		byType:   map[key]Body{},
		byNumber: map[int]Body{},
	}
}

// body returns the body whose number is the first line of text, or nil if that line is not a number.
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
// label. The result is nil if the provider has no such block.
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
