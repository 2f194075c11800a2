package overlayfs_test

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"strings"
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

// A score counts properties.
type score struct {
	versions   string // the terraform block that chooses the provider
	all, wrong int
}

func (s *score) judge(want map[string]property, got *hclsyntax.Body) {
	blocks := map[string]*hclsyntax.Body{}
	for _, b := range got.Blocks {
		blocks[b.Type] = b.Body
	}
	for name, p := range want {
		s.all++
		body, isBlock := blocks[name]
		switch _, isArgument := got.Attributes[name]; {
		case isBlock == isArgument, isBlock != p.isBlock && !p.either:
			s.wrong++
		case p.isBlock:
			s.judge(p.inner, body)
		}
	}
}

// TestEveryProperty sets in JSON every property of every resource, data source
// and provider block, over a native base that spells none of them. Each must get
// the shape that its schema gives, from given schemas and from the built-in
// shapes alike. With -v it prints the counts.
func TestEveryProperty(t *testing.T) {
	packed, _ := filepath.Glob("../hclmerge/internal/schema/shapes/*.gz")
	if len(packed) == 0 {
		t.Fatal("no shapes")
	}
	for _, file := range packed {
		name, version, _ := strings.Cut(strings.TrimSuffix(filepath.Base(file), ".gz"), "-")
		t.Run(name+"-"+version, func(t *testing.T) {
			if name == "aws" {
				need(t, "terraform", name) // CI must have at least one version of this.
			}
			need(t, "terraform", name+"/"+version)
			s := score{versions: "terraform {\n  required_providers {\n    " + name + ` = { version = "` + version + "\" }\n  }\n}\n"}
			dir := onDisk(t, map[string]string{"main.tf": s.versions})
			_, err := runIn(dir, "terraform", "init")
			must(t, err)
			text, err := runIn(dir, "terraform", "providers", "schema", "-json")
			must(t, err)
			schemas, err := hclmerge.ParseSchemas(text)
			must(t, err)
			var truth tfjson.ProviderSchemas
			must(t, json.Unmarshal(text, &truth))
			provider := truth.Schemas["registry.terraform.io/hashicorp/"+name]

			s.try(t, provider.ConfigSchema, schemas, "provider", name)
			for block, types := range map[string]map[string]*tfjson.Schema{"resource": provider.ResourceSchemas, "data": provider.DataSourceSchemas} {
				for typ, schema := range types {
					s.try(t, schema, schemas, block, typ, "r")
				}
			}
			t.Logf("%d properties", s.all/2)
			if s.wrong > 0 {
				t.Errorf("%d are misjudged", s.wrong)
			}
		})
	}
}

func (s *score) try(t *testing.T, schema *tfjson.Schema, schemas *hclmerge.Schemas, header ...string) {
	t.Helper()
	// One property at a time, where all at once would be past the limit on size.
	for _, want := range split(propertiesOf(schema.Block)) {
		files := map[string][]byte{
			"main.tf":          []byte(strings.Join(header, " ") + " {}"),
			"versions.tf":      []byte(s.versions),
			"override.tf.json": []byte(`{"` + strings.Join(header, `": {"`) + `": ` + blockOf(want, false).json + strings.Repeat("}", len(header))),
		}
		for _, given := range []*hclmerge.Schemas{schemas, nil} {
			view, diags := hclmerge.Merge(files, hclmerge.Options{Schemas: given})
			for _, d := range diags {
				if given == nil || hclmerge.CodeOf(d) != "incomplete-base" {
					t.Errorf("%s: %v", header, d)
				}
			}
			f, diags := hclsyntax.ParseConfig(view["main.tf"], "", hcl.InitialPos)
			body, ok := f.Body.(*hclsyntax.Body)
			if !ok || diags.HasErrors() {
				t.Fatal(header, diags)
			}
			s.judge(want, body.Blocks[0].Body)
		}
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
