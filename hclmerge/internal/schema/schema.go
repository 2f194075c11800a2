// Package schema keeps what the merge needs from provider schemas: which names
// are arguments, and which are blocks. It has that built in for the providers
// that scanners check, and others in wide use.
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
	readOnly     bool // only the provider can set it
}

// A Body is the items of a block, by name. It is nil if there is no schema.
type Body map[string]Item

// A Set is the schemas of some providers.
type Set map[key]Body

type key struct{ block, name string }

// ofEngines holds the schemas of the provider that is part of the engines.
var ofEngines = Set{
	{"resource", "terraform_data"}: {
		"input": {Kind: Argument}, "triggers_replace": {Kind: Argument},
		"id": {Kind: Argument}, "output": {Kind: Argument},
		"store": {Kind: Block, Body: Body{
			"input": {Kind: Argument}, "version": {Kind: Argument}, "sensitive": {Kind: Argument}, "replace": {Kind: Argument},
		}},
	},
	{"data", "terraform_remote_state"}: {
		"backend": {Kind: Argument, Required: true}, "config": {Kind: Argument}, "defaults": {Kind: Argument},
		"workspace": {Kind: Argument}, "outputs": {Kind: Argument},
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
	// A plan or a state has a format version too.
	var other struct {
		Version string `json:"terraform_version"`
	}
	if len(file.Schemas) == 0 && json.Unmarshal(text, &other) == nil && other.Version != "" {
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

func (s Set) addProvider(name string, p *tfjson.ProviderSchema) {
	for block, schemas := range map[string]map[string]*tfjson.Schema{
		"provider":  {name: p.ConfigSchema},
		"resource":  p.ResourceSchemas,
		"data":      p.DataSourceSchemas,
		"ephemeral": p.EphemeralResourceSchemas,
	} {
		for label, schema := range schemas {
			if schema != nil {
				s.add(key{block, label}, schema.Block)
			}
		}
	}
	for label, schema := range p.ActionSchemas {
		if schema != nil {
			s.add(key{"action", label}, schema.Block)
		}
	}
}

// add keeps the names of both where two providers have one type, as google and
// google-beta do.
func (s Set) add(k key, block *tfjson.SchemaBlock) {
	if block != nil {
		s[k] = union(s[k], bodyOf(block, legacy(block)))
	}
}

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

func argumentOf(t cty.Type, legacy bool) Item {
	if !legacy || !t.IsListType() && !t.IsSetType() || !t.ElementType().IsObjectType() {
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
	if t.IsListType() || t.IsSetType() {
		t = t.ElementType()
	}
	return !t.IsPrimitiveType() && !t.IsListType() && !t.IsSetType()
}

// legacy reports whether a schema could have come from the old plugin SDK. Only
// for those do the engines take blocks in place of a list of objects.
func legacy(block *tfjson.SchemaBlock) bool {
	if block == nil {
		return true
	}
	for _, attribute := range block.Attributes {
		if attribute != nil && (attribute.AttributeNestedType != nil || !legacyType(attribute.AttributeType)) {
			return false
		}
	}
	for _, nested := range block.NestedBlocks {
		if nested != nil && (nested.NestingMode == tfjson.SchemaNestingModeMap || !legacy(nested.Block)) {
			return false
		}
	}
	return true
}

func legacyType(t cty.Type) bool {
	if !t.IsCollectionType() {
		return !t.IsObjectType() && !t.IsTupleType()
	}
	element := t.ElementType()
	if element.IsCollectionType() {
		return element.ElementType().IsPrimitiveType()
	}
	return !t.IsMapType() || !element.IsObjectType()
}
