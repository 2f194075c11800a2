package hclmerge

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
)

// This file is the rule table, as Terraform 1.15 and OpenTofu 1.11 behave.
// docs/merging.md says the same in prose, in the same order.

var (
	terraformRules = language(Terraform)
	openTofuRules  = language(OpenTofu)
)

// Rules that many rows share.
var (
	template = &rule{}
	literal  = &rule{mode: expr.Literal}
	bare     = &rule{mode: expr.Bare}
	text     = &rule{mode: expr.Literal, check: isConstant(cty.String)}
	flag     = &rule{mode: expr.Literal, check: isConstant(cty.Bool)}

	// providerItem is any name that the language leaves to a provider.
	providerItem = &rule{}

	// A dynamic block is in the group of the blocks that it makes.
	dynamic = &rule{block: true, labels: 1, others: template, items: rules{
		"iterator": bare,
		"content":  {block: true, transparent: true},
	}}

	escape         = &rule{block: true, transparent: true}
	escapeOfInputs = &rule{block: true, transparent: true, others: template}

	provider   = &rule{mode: expr.Bare, check: isReference}
	dependsOn  = &rule{mode: expr.Bare, ignoredIf: ifEmptyList, refused: true}
	assertion  = &rule{block: true, others: template, action: add, refused: true}
	connection = &rule{block: true, single: true, others: template}

	provisioner = &rule{block: true, labels: 1, others: template, items: rules{
		"when":       bare,
		"on_failure": bare,
		"connection": connection,
		escapeName:   escapeOfInputs,
	}}
)

func language(d Dialect) *rule {
	// differs gives the rule for each engine. A nil rule is no row.
	differs := func(terraform, openTofu *rule) *rule {
		if d == OpenTofu {
			return openTofu
		}
		return terraform
	}
	ignored := &rule{ignoredIf: always}
	deprecated := differs(&rule{mode: expr.Literal, check: text.check, ignoredIf: always}, text)

	lifecycle := &rule{block: true, single: true, action: merge, implied: true, others: template, items: rules{
		"create_before_destroy": flag,
		"prevent_destroy":       flag,
		"ignore_changes":        {mode: expr.Bare, check: isListOrAll, ignoredIf: ifEmptyOrAfterAll},
		"replace_triggered_by":  {mode: expr.Bare, check: isResourceList, ignoredIf: always},
		"precondition":          assertion,
		"postcondition":         assertion,
		"enabled":               differs(template, ignored),
		"action_trigger":        {block: true, others: template, items: rules{"events": bare, "actions": bare}},
	}}
	resource := &rule{block: true, labels: 2, finish: steps{settleRepetition, checkSchema, checkConnection}, items: rules{
		"count":       template,
		"for_each":    template,
		"provider":    provider,
		"depends_on":  dependsOn,
		"lifecycle":   lifecycle,
		"connection":  connection,
		"provisioner": provisioner,
		escapeName:    escape,
	}}
	data := &rule{block: true, labels: 2, finish: steps{settleRepetition, checkSchema}, items: rules{
		"count":      template,
		"for_each":   template,
		"provider":   provider,
		"depends_on": dependsOn,
		"lifecycle":  lifecycle,
		escapeName:   escape,
	}}
	removed := rules{"from": {mode: expr.Bare, required: true}, "lifecycle": {block: true, others: literal}, "connection": connection, "provisioner": provisioner}

	return &rule{items: rules{
		"variable": {block: true, labels: 1, others: template, finish: steps{settleVariable, checkConst}, items: rules{
			"type":        bare,
			"default":     literal,
			"description": text,
			"sensitive":   flag,
			"ephemeral":   flag,
			"nullable":    flag,
			"const":       flag,
			"deprecated":  deprecated,
			"validation":  assertion,
		}},
		"output": {block: true, labels: 1, others: template, items: rules{
			"value":        {required: true},
			"type":         {mode: expr.Bare, check: isType},
			"description":  {mode: expr.Literal, check: text.check, ignoredIf: ifEmptyString},
			"sensitive":    flag,
			"ephemeral":    flag,
			"deprecated":   deprecated,
			"depends_on":   dependsOn,
			"precondition": assertion,
		}},
		"locals": {block: true, container: true, others: template},

		"module": {block: true, labels: 1, others: template, finish: steps{settleRepetition}, items: rules{
			"source":                     {required: true},
			"version":                    {check: isVersion},
			"count":                      template,
			"for_each":                   template,
			"providers":                  {mode: expr.Bare, ignoredIf: ifEmptyMap},
			"depends_on":                 dependsOn,
			"ignore_nested_deprecations": differs(ignored, nil),
			"lifecycle":                  lifecycle,
			escapeName:                   escapeOfInputs,
		}},
		"resource": resource,
		"data":     data,
		"ephemeral": differs(&rule{block: true, labels: 2, ignoredIf: always, items: rules{
			"count":     template,
			"for_each":  template,
			"provider":  provider,
			"lifecycle": {block: true, single: true, action: merge, implied: true, others: &rule{refused: true}},
		}}, data),
		"action": differs(&rule{block: true, labels: 2, others: template, finish: steps{settleRepetition, checkAction}, items: rules{
			"count":    template,
			"for_each": template,
			"provider": provider,
			"config":   {block: true, single: true, transparent: true, action: merge},
		}}, nil),

		"moved":  {block: true, refused: true, others: bare},
		"import": {block: true, refused: true, others: template, items: rules{"to": bare, "provider": bare}},
		"check": {block: true, labels: 1, refused: true, others: template, items: rules{
			"data":   data,
			"assert": assertion,
		}},
		"removed": differs(
			&rule{block: true, ignoredIf: always, others: template, items: removed},
			&rule{block: true, refused: true, others: template, items: removed}),

		"provider": {block: true, labels: 1, aliased: true, finish: steps{checkSchema}, items: rules{
			"alias":    literal,
			"version":  {mode: expr.Literal, check: isVersion, ignoredIf: ifNull},
			"for_each": differs(template, ignored),
			escapeName: escape,
		}},
		"terraform": settings(differs(literal, template)),
	}}
}

// settings returns the rule for the terraform block, given the rule for the
// arguments of a backend.
func settings(argument *rule) *rule {
	nested := &rule{block: true, others: argument}
	backendWith := func(block string) *rule { return &rule{others: argument, items: rules{block: nested}} }

	return &rule{block: true, container: true, others: &rule{action: add}, items: rules{
		"required_version": {mode: expr.Literal, check: isVersion, perFile: joinConstraints},
		"required_providers": {
			block: true, action: merge, others: &rule{mode: expr.Requirement, check: isRequirement},
		},
		"backend": {block: true, labels: 1, single: true, others: argument, perFile: chooseBackend, byLabel: rules{
			"remote":     backendWith("workspaces"),
			"kubernetes": backendWith("exec"),
			"oss":        backendWith("assume_role"),
			"cos":        backendWith("assume_role"),
		}},
		"cloud":         {block: true, group: "backend", single: true, others: argument, perFile: chooseBackend, items: rules{"workspaces": nested}},
		"provider_meta": {block: true, labels: 1, others: literal, ignoredIf: always},
		"experiments":   {mode: expr.Bare, action: add},
		"language":      {mode: expr.Bare, action: add},
		"encryption":    encryption(),
	}}
}

// encryption is OpenTofu's. Terraform refuses the block, merged or not.
func encryption() *rule {
	fallback := &rule{block: true, others: template}
	fallback.items = rules{"method": bare, "fallback": fallback}
	protected := rules{
		"enforced": {mode: expr.Literal, ignoredIf: ifAlreadyTrue},
		"method":   {mode: expr.Bare, erasedIfAbsent: true},
		"fallback": fallback,
	}
	use := &rule{block: true, single: true, action: merge, others: template, items: protected}

	return &rule{block: true, action: merge, perFile: onlyOne, others: template, items: rules{
		"key_provider": {block: true, labels: 2, keyed: true, single: true, action: merge, others: template, items: rules{
			"encrypted_metadata_alias": {mode: expr.Literal, ignoredIf: always},
		}},
		"method": {block: true, labels: 2, keyed: true, single: true, action: merge, others: template, items: rules{
			"keys": {mode: expr.BareOrTemplate},
		}},
		"state": use,
		"plan":  use,
		"remote_state_data_sources": {block: true, single: true, action: merge, others: template, items: rules{
			"default":                  use,
			"remote_state_data_source": {block: true, labels: 1, keyed: true, single: true, action: merge, others: template, items: protected},
		}},
	}}
}
