package overlayfs_test

import (
	"encoding/json"
	"maps"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// A property is a JSON value of the kind that a schema asks for.
type property struct {
	isBlock, either bool
	inner           map[string]property // of a block
	json            string
}

func (p property) MarshalJSON() ([]byte, error) { return []byte(p.json), nil }

func blockOf(inner map[string]property, list bool) property {
	text, _ := json.Marshal(inner)
	p := property{isBlock: true, inner: inner, json: string(text)}
	if list {
		p.json = "[" + p.json + "]"
	}
	return p
}

func propertiesOf(block *tfjson.SchemaBlock) map[string]property {
	all := map[string]property{}
	for name, a := range block.Attributes {
		switch {
		case !a.Required && !a.Optional:
		case a.AttributeNestedType != nil:
			all[name] = property{json: `{"key": 1}`}
		default:
			all[name] = propertyOf(a.AttributeType)
		}
	}
	for name, b := range block.NestedBlocks {
		all[name] = blockOf(propertiesOf(b.Block), b.MaxItems != 1 && b.NestingMode != tfjson.SchemaNestingModeSingle)
	}
	return all
}

func propertyOf(t cty.Type) property {
	switch {
	case t.IsMapType() && t.ElementType().IsPrimitiveType(), t.IsObjectType():
		return property{json: `{"key": "value"}`}
	case t.IsMapType():
		return property{json: `{"key": ` + propertyOf(t.ElementType()).json + `}`}
	case t.IsCollectionType():
		return property{either: t.ElementType().IsObjectType(), json: "[" + propertyOf(t.ElementType()).json + "]"}
	}
	return property{json: `"value"`}
}

// A score counts the properties whose value holds an object, and so could be
// either kind; and all properties.
type score struct{ all, candidates, wrong int }

func (s *score) judge(want map[string]property, got *hclsyntax.Body, deep bool) {
	blocks := map[string]*hclsyntax.Body{}
	for _, b := range got.Blocks {
		blocks[b.Type] = b.Body
	}
	for name, p := range want {
		s.all++
		if p.json[0] == '{' || p.json[:2] == "[{" {
			s.candidates++
		}
		body, isBlock := blocks[name]
		switch _, isArgument := got.Attributes[name]; {
		case isBlock == isArgument, isBlock != p.isBlock && !p.either:
			s.wrong++
		case p.isBlock && deep:
			s.judge(p.inner, body, deep)
		}
	}
}

// TestEveryAWSProperty sets every property of every AWS resource in JSON, over a
// native base that spells none of them. With -v it prints the figures that
// docs/merging.md gives.
func TestEveryAWSProperty(t *testing.T) {
	need(t, "terraform", "aws")
	dir := onDisk(t, map[string]string{"main.tf": `provider "aws" {}`})
	_, err := runIn(dir, "terraform", "init")
	must(t, err)
	text, err := runIn(dir, "terraform", "providers", "schema", "-json")
	must(t, err)
	schemas, err := hclmerge.ParseSchemas(text)
	must(t, err)
	var truth tfjson.ProviderSchemas
	must(t, json.Unmarshal(text, &truth))
	resources := truth.Schemas["registry.terraform.io/hashicorp/aws"].ResourceSchemas

	var with, without score
	for typ, schema := range resources {
		all := propertiesOf(schema.Block)
		// One property at a time, where all at once would be past the limit on size.
		for _, want := range split(all) {
			files := map[string][]byte{
				"main.tf":          []byte(`resource "` + typ + `" "r" {}`),
				"override.tf.json": []byte(`{"resource": {"` + typ + `": {"r": ` + blockOf(want, false).json + `}}}`),
			}
			for s, schemas := range map[*score]*hclmerge.Schemas{&with: schemas, &without: nil} {
				view, diags := hclmerge.Merge(files, hclmerge.Options{Schemas: schemas})
				for _, d := range diags {
					if code := hclmerge.CodeOf(d); schemas != nil && code != "incomplete-base" {
						t.Errorf("%s: %v", typ, d)
					}
				}
				f, diags := hclsyntax.ParseConfig(view["main.tf"], typ, hcl.InitialPos)
				body, ok := f.Body.(*hclsyntax.Body)
				if !ok || diags.HasErrors() {
					t.Fatal(diags)
				}
				s.judge(want, body.Blocks[0].Body, schemas != nil)
			}
		}
	}
	t.Logf("%d resources; with schemas, at any depth: %+v; without, at the top level: %+v", len(resources), with, without)
	if with.wrong > 0 || without.wrong*20 > without.candidates {
		t.Error("want none wrong with schemas, and under 5% of the candidates without")
	}
}

func split(all map[string]property) (parts []map[string]property) {
	small := maps.Clone(all)
	for name, p := range all {
		if len(p.json) > 100_000 {
			parts = append(parts, map[string]property{name: p})
			delete(small, name)
		}
	}
	return append(parts, small)
}
