package schema

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestParse(t *testing.T) {
	const objects = `{"type": ["set", ["object", {"port": "number"}]]}`
	set, err := Parse([]byte(`{"format_version": "1.0", "provider_schemas": {
		"example.com/a/p": {
			"provider": {"block": {"attributes": {"region": {"type": "string"}}}},
			"resource_schemas": {
				"p_old": {"block": {
					"attributes": {"name": {"type": "string", "required": true}, "id": {"type": "string", "required": true}, "ingress": ` + objects + `},
					"block_types": {"disk": {"nesting_mode": "list", "block": {"attributes": {"size": {"type": "number"}}}}}}},
				"p_new": {"block": {"attributes": {"ingress": ` + objects + `}, "block_types": {"by_name": {"nesting_mode": "map", "block": {}}}}}}},
		"example.com/a/p-beta": {"resource_schemas": {"p_old": {"block": {"attributes": {"id": {"type": "string"}, "preview": {"type": "bool"}}}}}}
	}}`))
	if err != nil {
		t.Fatal(err)
	}
	argument := Item{Kind: Argument}
	for header, want := range map[[2]string]Body{
		{"provider", "p"}: {"region": argument},
		// Two providers have it, so it has the names of both.
		{"resource", "p_old"}: {
			"name": {Kind: Argument, Required: true}, "id": argument, "preview": argument,
			"ingress": {Kind: Either, Body: Body{"port": argument}},
			"disk":    {Kind: Block, Body: Body{"size": argument}},
		},
		// The old plugin SDK has no labelled blocks, so this ingress is no Either.
		{"resource", "p_new"}: {"ingress": argument, "by_name": {Kind: Block, Labels: 1, Body: Body{}}},
		{"data", "p_old"}:     nil,
	} {
		if diff := cmp.Diff(want, set.Body(header[0], header[1]), cmpopts.IgnoreUnexported(Item{})); diff != "" {
			t.Errorf("%v (-want +got):\n%s", header, diff)
		}
	}
}

func TestTheEnginesOwnResourcesNeedNoSchemas(t *testing.T) {
	if got := Set(nil).Body("resource", "terraform_data")["input"]; got.Kind != Argument {
		t.Errorf("got %+v", got)
	}
}
