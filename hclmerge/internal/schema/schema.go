// Package schema keeps what the merge needs from provider schemas: which names
// are arguments, and which are blocks. These shapes are built in for the providers
// that scanners check, and for other providers in wide use.
package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

// A Kind is how a provider takes an item.
type Kind uint8

// The kinds.
const (
	Unknown Kind = iota
	Argument
	Block
	Either // an argument that may also be written as blocks, such as aws ingress
)

// An Item is an argument or a type of block.
type Item struct {
	Kind     Kind
	Required bool
	Labels   int
	Body     Body // for Block and Either

	holdsObjects bool // as JSON, the argument may look like blocks
	readOnly     bool // only the provider can set the argument
}

// A Body is the items of a block, by name. It is nil if there is no schema.
type Body map[string]Item

// A Set is the schemas of some providers.
type Set map[key]Body

// A key is the type and first label of a top-level block, such as resource and aws_instance.
type key struct{ block, name string }

// ofEngines holds the schemas of the provider that is part of the engines.
var ofEngines = Set{
	{"resource", "terraform_data"}: {
		"input":            {Kind: Argument},
		"triggers_replace": {Kind: Argument},
		"id":               {Kind: Argument},
		"output":           {Kind: Argument},
		"store": {Kind: Block, Body: Body{
			"input":     {Kind: Argument},
			"version":   {Kind: Argument},
			"sensitive": {Kind: Argument},
			"replace":   {Kind: Argument},
		}},
	},
	{"data", "terraform_remote_state"}: {
		"backend":   {Kind: Argument, Required: true},
		"config":    {Kind: Argument},
		"defaults":  {Kind: Argument},
		"workspace": {Kind: Argument},
		"outputs":   {Kind: Argument},
	},
}

// Body returns the schema for a top-level block, given its type and first label.
func (s Set) Body(block, label string) Body {
	if body, ok := s[key{block, label}]; ok {
		return body
	}
	return ofEngines[key{block, label}]
}

// Parse reads the output of "terraform providers schema -json".
func Parse(text []byte) (set Set, err error) {
	defer func() {
		if r := recover(); r != nil { // go-cty panics on some malformed types.
			set, err = nil, fmt.Errorf("a type is malformed: %v", r)
		}
	}()
	var file tfjson.ProviderSchemas
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	if err := file.Validate(); err != nil {
		return nil, err
	}
	// A plan or a state has a format version too, and so passes Validate.
	if len(file.Schemas) == 0 && isPlanOrState(text) {
		return nil, errors.New("this is a plan or a state")
	}
	set = Set{}
	for _, address := range slices.Sorted(maps.Keys(file.Schemas)) {
		if provider := file.Schemas[address]; provider != nil {
			set.addProvider(path.Base(address), provider)
		}
	}
	return set, nil
}

// isPlanOrState reports whether JSON text names a Terraform version, as a plan or a state does.
func isPlanOrState(text []byte) bool {
	var file struct {
		Version string `json:"terraform_version"`
	}
	err := json.Unmarshal(text, &file)
	return err == nil && file.Version != ""
}

func (s Set) addProvider(name string, p *tfjson.ProviderSchema) {
	if p.ConfigSchema != nil {
		s.add(key{"provider", name}, p.ConfigSchema.Block)
	}
	s.addTypes("resource", p.ResourceSchemas)
	s.addTypes("data", p.DataSourceSchemas)
	s.addTypes("ephemeral", p.EphemeralResourceSchemas)
	for label, schema := range p.ActionSchemas {
		if schema != nil {
			s.add(key{"action", label}, schema.Block)
		}
	}
}

// addTypes adds the schemas for one type of top-level block. The map has them by first label.
func (s Set) addTypes(block string, schemas map[string]*tfjson.Schema) {
	for label, schema := range schemas {
		if schema != nil {
			s.add(key{block, label}, schema.Block)
		}
	}
}

// add adds the schema of one type. If two providers have the same type, as google and
// google-beta do, the set keeps the names from both.
func (s Set) add(k key, block *tfjson.SchemaBlock) {
	if block != nil {
		s[k] = union(s[k], bodyOf(block, legacy(block)))
	}
}

// union adds the items of a to b, and returns b. An item that is in both is required only
// if both require it.
func union(a, b Body) Body {
	for name, item := range a {
		if other, ok := b[name]; ok {
			item.Required = item.Required && other.Required
			if item.Body != nil && other.Body != nil {
				item.Body = union(item.Body, other.Body)
			}
		}
		b[name] = item
	}
	return b
}

func bodyOf(block *tfjson.SchemaBlock, legacy bool) Body {
	body := Body{}
	if block == nil {
		return body
	}
	for name, attribute := range block.Attributes {
		if attribute != nil {
			item := argumentOf(attribute.AttributeType, legacy)
			item.Required = attribute.Required
			item.readOnly = attribute.Computed && !attribute.Optional
			item.holdsObjects = attribute.AttributeNestedType != nil || holdsObjects(attribute.AttributeType)
			body[name] = item
		}
	}
	for name, nested := range block.NestedBlocks {
		if nested != nil {
			item := Item{Kind: Block, Body: bodyOf(nested.Block, legacy)}
			if nested.NestingMode == tfjson.SchemaNestingModeMap {
				item.Labels = 1
			}
			body[name] = item
		}
	}
	return body
}

// argumentOf returns the item for an argument of type t. In a legacy schema, a list or a
// set of objects may also be written as blocks.
func argumentOf(t cty.Type, legacy bool) Item {
	if !legacy || !isListOrSet(t) || !t.ElementType().IsObjectType() {
		return Item{Kind: Argument}
	}
	body := Body{}
	for name, attribute := range t.ElementType().AttributeTypes() {
		item := argumentOf(attribute, legacy)
		item.holdsObjects = holdsObjects(attribute)
		body[name] = item
	}
	return Item{Kind: Either, Body: body}
}

// holdsObjects reports whether a value of type t may be an object, or a list of
// objects.
func holdsObjects(t cty.Type) bool {
	if isListOrSet(t) {
		t = t.ElementType()
	}
	return !t.IsPrimitiveType() && !isListOrSet(t)
}

func isListOrSet(t cty.Type) bool { return t.IsListType() || t.IsSetType() }

// legacy reports whether a schema could have come from the old plugin SDK. The engines
// take blocks in place of a list of objects only in such a schema.
func legacy(block *tfjson.SchemaBlock) bool {
	if block == nil {
		return true
	}
	for _, attribute := range block.Attributes {
		if attribute == nil {
			continue
		}
		if attribute.AttributeNestedType != nil || !legacyType(attribute.AttributeType) {
			return false
		}
	}
	for _, nested := range block.NestedBlocks {
		if nested == nil {
			continue
		}
		if nested.NestingMode == tfjson.SchemaNestingModeMap || !legacy(nested.Block) {
			return false
		}
	}
	return true
}

// legacyType reports whether an argument in the old plugin SDK could have the type t.
func legacyType(t cty.Type) bool {
	if !t.IsCollectionType() {
		return !t.IsObjectType() && !t.IsTupleType()
	}
	element := t.ElementType()
	if element.IsCollectionType() {
		return element.ElementType().IsPrimitiveType()
	}
	isMapOfObjects := t.IsMapType() && element.IsObjectType()
	return !isMapOfObjects
}
