package report

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/beevik/etree"
	"github.com/hashicorp/hcl/v2"
)

// xmlFormats has an adapter for each kind of report in XML, by its root element.
var xmlFormats = map[string]func(m *Mapper, root *etree.Element){
	"checkstyle": mapCheckstyle,
	"testsuites": mapJUnit,
	"testsuite":  mapJUnit,
}

// mapXML maps an XML document, and reports whether its format is known.
func (m *Mapper) mapXML(text []byte) (mapped []byte, known bool, err error) {
	doc := etree.NewDocument()
	doc.ReadSettings = etree.ReadSettings{PreserveCData: true, PreserveDuplicateAttrs: true}
	doc.WriteSettings = etree.WriteSettings{CanonicalText: true, CanonicalAttrVal: true} // These keep line ends.
	if err := doc.ReadFromBytes(text); err != nil {
		return nil, false, err
	}
	if doc.Root() == nil {
		return text, false, nil
	}
	before, _ := doc.WriteToBytes() // A buffer takes any write.
	remap, known := xmlFormats[doc.Root().Tag]
	if known {
		remap(m, doc.Root())
	}
	eachText(&doc.Element, func(text string) string { return m.scrub(m.rename(text)) })
	if after, _ := doc.WriteToBytes(); !bytes.Equal(before, after) {
		return after, known, nil
	}
	return text, known, nil
}

// eachText changes every value and text within e.
func eachText(e *etree.Element, change func(string) string) {
	for i := range e.Attr {
		e.Attr[i].Value = change(e.Attr[i].Value)
	}
	for _, child := range e.Child {
		switch child := child.(type) {
		case *etree.Element:
			eachText(child, change)
		case *etree.CharData:
			child.Data = change(child.Data)
		case *etree.Comment:
			child.Data = change(child.Data)
		}
	}
}

// mapCheckstyle also moves each error to the element for the file of its origin.
func mapCheckstyle(m *Mapper, root *etree.Element) {
	type move struct {
		finding *etree.Element
		to      string
	}
	var moves []move
	byName := map[string]*etree.Element{}
	emptied := map[etree.Token]bool{}
	for _, file := range root.SelectElements("file") {
		name := file.SelectAttrValue("name", "")
		own, _ := m.move(place{path: name, base: m.Dir})
		setAttr(file, "name", own.path)
		byName[own.path] = file
		gone := map[etree.Token]bool{}
		for _, finding := range file.SelectElements("error") {
			if to, ok := moveCheckstyleError(m, finding, name); ok && to != own.path {
				moves, gone[finding] = append(moves, move{finding.Copy(), to}), true
			}
		}
		removeChildren(file, gone)
		emptied[file] = len(gone) > 0 && len(file.ChildElements()) == 0
	}
	for _, mv := range moves {
		if byName[mv.to] == nil {
			byName[mv.to] = root.CreateElement("file")
			byName[mv.to].CreateAttr("name", mv.to)
		}
		byName[mv.to].AddChild(mv.finding)
		emptied[byName[mv.to]] = false
	}
	if len(moves) > 0 {
		removeChildren(root, emptied)
		root.IndentWithSettings(&etree.IndentSettings{Spaces: 2})
	}
}

func moveCheckstyleError(m *Mapper, finding *etree.Element, file string) (string, bool) {
	var pos hcl.Pos
	pos.Line, _ = strconv.Atoi(finding.SelectAttrValue("line", ""))
	pos.Column, _ = strconv.Atoi(finding.SelectAttrValue("column", ""))
	moved, ok := m.move(place{file, hcl.Range{Start: pos}, m.Dir})
	if ok {
		setAttr(finding, "line", strconv.Itoa(moved.Start.Line))
		setAttr(finding, "column", strconv.Itoa(moved.Start.Column))
	}
	return moved.path, ok
}

// setAttr changes an attribute, if e has it.
func setAttr(e *etree.Element, key, value string) {
	if attr := e.SelectAttr(key); attr != nil {
		attr.Value = value
	}
}

// removeChildren takes linear time, where RemoveChild for each would not.
func removeChildren(e *etree.Element, gone map[etree.Token]bool) {
	e.Child = slices.DeleteFunc(e.Child, func(t etree.Token) bool { return gone[t] })
	e.ReindexChildren()
}

// mapJUnit maps the text of each test case, and then files the case under the
// origin of the first place in it.
func mapJUnit(m *Mapper, e *etree.Element) {
	if e.Tag != "testcase" {
		for _, child := range e.ChildElements() {
			mapJUnit(m, child)
		}
		return
	}
	t := textMapper{Mapper: m, junit: true}
	for _, child := range e.ChildElements() {
		eachText(child, t.text)
	}
	for i, attr := range e.Attr {
		// Checkov's classname is the path, a dot and the resource.
		if t.first != nil && (attr.Key == "classname" || attr.Key == "file") && strings.HasPrefix(attr.Value+".", t.first[0].path+".") {
			e.Attr[i].Value = t.first[1].path + attr.Value[len(t.first[0].path):]
		} else {
			e.Attr[i].Value = (&textMapper{Mapper: m, junit: true}).text(attr.Value)
		}
	}
}
