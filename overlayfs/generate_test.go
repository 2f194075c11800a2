package overlayfs_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"
)

// This file makes modules for the property tests, in any syntax and layout, and
// reads values back from them with hcl alone.

// A value is one expression in both syntaxes.
type value struct{ native, json string }

var (
	scope = &hcl.EvalContext{Variables: map[string]cty.Value{"n": cty.NumberIntVal(2)}}

	computed = []value{
		{`n + 1`, `"${n + 1}"`},
		{`"a${n}b"`, `"a${n}b"`},
		{`[for v in [n] : v]`, `"${[for v in [n] : v]}"`},
		{`"%{ if n > 1 }y%{ endif }"`, `"%{ if n > 1 ~} y %{~ endif }"`},
		{"(<<-EOT\n    a }\n      ${n}\n  EOT\n)", `"a }\n  ${n}\n"`},
		{`123456789012345678901234567890.5`, `123456789012345678901234567890.5`},
		{`null`, `null`},
	}
	fragments = []string{`"`, `\`, "\n", "\t", "}", "{", "#", "//", "/*", "${", "%{", "$ ", "<<E", "é", "a", " ", "\u0600"}
	escaper   = strings.NewReplacer("${", "$${", "%{", "%%{")
)

func drawValue(t *rapid.T, depth int) value {
	switch kind := rapid.IntRange(0, 2+min(depth, 1)*2).Draw(t, "kind"); kind {
	case 0:
		return rapid.SampledFrom(computed).Draw(t, "computed")
	case 1:
		n := fmt.Sprint(rapid.IntRange(-9, 99).Draw(t, "number"))
		return value{n, n}
	case 2:
		text := escaper.Replace(strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 4).Draw(t, "text"), ""))
		quoted, _ := json.Marshal(text)
		both := strings.ReplaceAll(string(quoted), "\u0600", `\u0600`)
		return value{both, both}
	case 3:
		a := drawValue(t, depth-1)
		return value{"[\n 0, # c\n " + a.native + ",\n]", "[0,\n" + a.json + "]"}
	default:
		a := drawValue(t, depth-1)
		return value{`{ "a b" = ` + a.native + " }", `{"a b": ` + a.json + "}"}
	}
}

// A block is a locals block if it has no name, and otherwise a resource.
type block struct {
	name   string
	values map[string]value
	rules  []value // the argument of each nested block
}

func drawBlock(t *rapid.T, name string, names []string, all bool) block {
	b := block{name: name, values: map[string]value{}}
	for _, argument := range names {
		if all || rapid.Bool().Draw(t, "has") {
			b.values[argument] = drawValue(t, 2)
		}
	}
	if name != "" {
		for range rapid.IntRange(0, 2).Draw(t, "rules") {
			b.rules = append(b.rules, drawValue(t, 1))
		}
	}
	return b
}

// A module is blocks by the stem of their file.
type module map[string][]block

func drawModule(t *rapid.T) module {
	arguments := []string{"x", "y", "z"}
	m := module{
		"a": {drawBlock(t, "r1", arguments, false), drawBlock(t, "", []string{"l1", "l2"}, true)},
		"b": {drawBlock(t, "", []string{"l3"}, true), drawBlock(t, "r2", arguments, false)},
	}
	for _, stem := range []string{"a_override", "override"} {
		for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"", "r1", "r2", "orphan"}), 0, 3).Draw(t, "targets") {
			names := arguments
			if name == "" {
				names = []string{"l1", "l2", "l3", "orphan"}
			}
			m[stem] = append(m[stem], drawBlock(t, name, names, false))
		}
	}
	return m
}

// write returns the files of a module, each in a syntax and layout of its own.
func (m module) write(t *rapid.T) map[string][]byte {
	files := map[string][]byte{}
	for _, stem := range slices.Sorted(maps.Keys(m)) {
		if rapid.Bool().Draw(t, "json") {
			files[stem+".tf.json"] = writeJSON(t, m[stem])
		} else {
			files[stem+".tf"] = writeNative(t, m[stem])
		}
	}
	return files
}

func writeNative(t *rapid.T, blocks []block) []byte {
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "layout") }
	eol, indent := pick("\n", "\r\n"), pick("  ", "\t", "")
	line := func(text string) string {
		return pick("", eol, "# lead"+eol, "/* a"+eol+" } */ ") + indent + text + pick("", " # }", " /* c */", " #trivy:ignore:x") + eol
	}
	text := pick("", "\ufeff")
	for _, b := range blocks {
		header := "locals"
		if b.name != "" {
			header = "resource " + pick(`"t"`, "t", `"\u0074"`) + ` "` + b.name + `"`
		}
		var items []string
		for _, name := range slices.Sorted(maps.Keys(b.values)) {
			items = append(items, name+pick(" = ", "=")+b.values[name].native)
		}
		oneLine := len(items) <= 1 && len(b.rules) == 0 && rapid.Bool().Draw(t, "one line")
		for _, rule := range b.rules {
			items = append(items, "rule {"+eol+line("v = "+rule.native)+"}")
		}
		if oneLine {
			text += line(header + " { " + strings.Join(items, "") + " }")
			continue
		}
		text += line(header + " {")
		for _, item := range items {
			text += line(item)
		}
		text += line("}")
	}
	return []byte(strings.TrimSuffix(text, pick("", eol)))
}

func writeJSON(t *rapid.T, blocks []block) []byte {
	space := rapid.SampledFrom([]string{"", " ", "\n  ", "\r\n\t"}).Draw(t, "space")
	object := func(members ...string) string { return "{" + space + strings.Join(members, ","+space) + space + "}" }
	maybeList := func(v string) string { return rapid.SampledFrom([]string{v, "[" + v + "]"}).Draw(t, "list") }
	var top []string
	for _, b := range blocks {
		members := rapid.SampledFrom([][]string{nil, {`"//": "c"`}}).Draw(t, "comment")
		for _, name := range slices.Sorted(maps.Keys(b.values)) {
			members = append(slices.Clip(members), `"`+name+`": `+b.values[name].json)
		}
		for _, rule := range b.rules {
			members = append(slices.Clip(members), `"rule": `+maybeList(object(`"v": `+rule.json)))
		}
		if body := maybeList(object(members...)); b.name == "" {
			top = append(top, `"locals": `+body)
		} else {
			top = append(top, `"resource": `+maybeList(object(`"t": `+maybeList(object(`"`+b.name+`": `+body)))))
		}
	}
	return []byte(maybeList(object(top...)))
}

// want returns the values of a module, by the general rule.
func (m module) want(t *rapid.T) map[string]string {
	values := map[string]string{}
	evaluate := func(v value) string {
		e, diags := hclsyntax.ParseExpression([]byte(v.native), "", hcl.InitialPos)
		check(t, diags)
		return show(t, e)
	}
	for _, stem := range []string{"a", "b", "a_override", "override"} {
		for _, b := range m[stem] {
			for name, v := range b.values {
				values[b.name+"."+name] = evaluate(v)
			}
			if len(b.rules) > 0 {
				values[b.name+".rule"] = ""
			}
			for _, rule := range b.rules {
				values[b.name+".rule"] += evaluate(rule)
			}
		}
	}
	return values
}

// valuesOf returns the values that hcl finds in some files.
func valuesOf(t *rapid.T, files map[string][]byte) map[string]string {
	values := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		f, diags := hclsyntax.ParseConfig(files[name], name, hcl.InitialPos)
		if strings.HasSuffix(name, ".json") {
			f, diags = hcljson.Parse(files[name], name)
		}
		t.Logf("%s:\n%s", name, files[name])
		check(t, diags)
		top, diags := f.Body.Content(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "locals"}, {Type: "resource", LabelNames: []string{"", ""}}}})
		check(t, diags)
		for _, b := range top.Blocks {
			schema := &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "rule"}}}
			for _, name := range []string{"x", "y", "z", "l1", "l2", "l3", "orphan"} {
				schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: name})
			}
			content, diags := b.Body.Content(schema)
			check(t, diags)
			prefix := strings.TrimPrefix(strings.Join(b.Labels, ""), "t") + "."
			for name, a := range content.Attributes {
				values[prefix+name] += show(t, a.Expr)
			}
			for _, rule := range content.Blocks {
				attributes, diags := rule.Body.JustAttributes()
				check(t, diags)
				values[prefix+"rule"] += show(t, attributes["v"].Expr)
			}
		}
	}
	return values
}

func show(t *rapid.T, e hcl.Expression) string {
	v, diags := e.Value(scope)
	check(t, diags)
	return v.GoString()
}

func check(t *rapid.T, diags hcl.Diagnostics) {
	if diags.HasErrors() {
		t.Fatal(diags)
	}
}
