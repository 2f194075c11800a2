package lang

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
)

// This file is the rule table, as Terraform 1.16 and OpenTofu 1.12 behave.
// docs/merging.md says the same in prose, in the same order.

var (
	terraformRules = language(modfile.Terraform)
	openTofuRules  = language(modfile.OpenTofu)
)

// Rules that many rows share.
var (
	template = &Rule{}
	literal  = &Rule{Mode: expr.Literal}
	bare     = &Rule{Mode: expr.Bare}
	text     = &Rule{Mode: expr.Literal, Check: isConstant(cty.String)}
	flag     = &Rule{Mode: expr.Literal, Check: isConstant(cty.Bool)}

	// ProviderItem is any name that the language leaves to a provider.
	ProviderItem = &Rule{}

	// Dynamic is the dynamic block, which is in the group of the blocks that it makes.
	Dynamic = &Rule{Block: true, Labels: 1, Others: template, Items: Rules{
		"iterator": bare,
		"content":  {Block: true, Transparent: true},
	}}

	escape         = &Rule{Block: true, Transparent: true}
	escapeOfInputs = &Rule{Block: true, Transparent: true, Others: template}

	provider   = &Rule{Mode: expr.Bare, Check: isReference}
	dependsOn  = &Rule{Mode: expr.Bare, IgnoredIf: ifEmptyList, Refused: true}
	assertion  = &Rule{Block: true, Others: template, Action: Add, Refused: true}
	connection = &Rule{Block: true, Single: true, Others: template}

	provisioner = &Rule{Block: true, Labels: 1, Others: template, Items: Rules{
		"when":       bare,
		"on_failure": bare,
		"connection": connection,
		Escape:       escapeOfInputs,
	}}
)

// language returns the rule whose items are the top-level blocks of a dialect.
func language(d modfile.Dialect) *Rule {
	// differs chooses between a rule for Terraform and a rule for OpenTofu. A nil rule means
	// that the engine does not define the name.
	differs := func(terraform, openTofu *Rule) *Rule {
		if d == modfile.OpenTofu {
			return openTofu
		}
		return terraform
	}
	ignored := &Rule{IgnoredIf: always}
	deprecated := differs(&Rule{Mode: expr.Literal, Check: text.Check, IgnoredIf: always}, text)

	lifecycle := &Rule{Block: true, Single: true, Action: Merge, Implied: true, Others: template, Items: Rules{
		"create_before_destroy": flag,
		"prevent_destroy":       differs(flag, &Rule{Mode: expr.Literal, NativeComputes: true, Check: onlyInJSON(flag.Check)}),
		"destroy":               differs(&Rule{Mode: expr.Literal, Check: flag.Check, IgnoredIf: always}, flag),
		"ignore_changes":        {Mode: expr.Bare, Check: isListOrAll, IgnoredIf: ifEmptyOrAfterAll},
		"replace_triggered_by":  {Mode: expr.Bare, Check: isResourceList, IgnoredIf: always},
		"precondition":          assertion,
		"postcondition":         assertion,
		"enabled":               differs(template, ignored),
		"action_trigger": {Block: true, Others: template, Items: Rules{
			"events":     bare,
			"actions":    bare,
			"on_failure": bare,
		}},
	}}
	resource := &Rule{Block: true, Labels: 2, Finish: []Step{KeepOneRepetition, CheckSchema, CheckConnection}, Items: Rules{
		"count":       template,
		"for_each":    template,
		"provider":    provider,
		"depends_on":  dependsOn,
		"lifecycle":   lifecycle,
		"connection":  connection,
		"provisioner": provisioner,
		Escape:        escape,
	}}
	data := &Rule{Block: true, Labels: 2, Finish: []Step{KeepOneRepetition, CheckSchema}, Items: Rules{
		"count":      template,
		"for_each":   template,
		"provider":   provider,
		"depends_on": dependsOn,
		"lifecycle":  lifecycle,
		Escape:       escape,
	}}
	stateStore := &Rule{Block: true, Labels: 1, Group: "backend", Single: true, Others: literal, PerFile: OneStore, Items: Rules{
		"provider": {Block: true, Labels: 1, Others: literal},
	}}
	removed := Rules{
		"from":        {Mode: expr.Bare, Required: true},
		"lifecycle":   {Block: true, Others: literal},
		"connection":  connection,
		"provisioner": provisioner,
	}
	action := &Rule{Block: true, Labels: 2, Others: template, Finish: []Step{KeepOneRepetition, CheckActionConfig}, Items: Rules{
		"count":    template,
		"for_each": template,
		"provider": provider,
		"config":   {Block: true, Single: true, Transparent: true, Action: Merge},
	}}
	ignoredEphemeral := &Rule{Block: true, Labels: 2, IgnoredIf: always, Items: Rules{
		"count":      template,
		"for_each":   template,
		"provider":   provider,
		"depends_on": bare,
		"lifecycle": {Block: true, Single: true, Action: Merge, Implied: true, Others: &Rule{Refused: true}, Items: Rules{
			"precondition":  assertion,
			"postcondition": assertion,
		}},
		Escape: escape,
	}}

	return &Rule{Items: Rules{
		"variable": {Block: true, Labels: 1, Others: template, Finish: []Step{ConvertDefault, CheckConst}, Items: Rules{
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
		"output": {Block: true, Labels: 1, Others: template, Items: Rules{
			"value":        {Required: true},
			"type":         {Mode: expr.Bare, Check: isType},
			"description":  {Mode: expr.Literal, Check: text.Check, IgnoredIf: ifEmptyString},
			"sensitive":    flag,
			"ephemeral":    flag,
			"deprecated":   deprecated,
			"depends_on":   dependsOn,
			"precondition": assertion,
		}},
		"locals": {Block: true, Container: true, Others: template},

		"module": {Block: true, Labels: 1, Others: template, Finish: []Step{KeepOneRepetition, CheckVersion}, Items: Rules{
			"source":                     {Required: true},
			"version":                    {Check: unlessComputed(isVersion)},
			"count":                      template,
			"for_each":                   template,
			"providers":                  {Mode: expr.Bare, IgnoredIf: ifEmptyMap},
			"depends_on":                 dependsOn,
			"ignore_nested_deprecations": differs(ignored, nil),
			"lifecycle":                  lifecycle,
			Escape:                       escapeOfInputs,
		}},
		"resource":  resource,
		"data":      data,
		"ephemeral": differs(ignoredEphemeral, data),
		"action":    differs(action, nil),

		"moved":  {Block: true, Refused: true, Others: bare},
		"import": {Block: true, Refused: true, Others: template, Items: Rules{"to": bare, "provider": bare}},
		"check": {Block: true, Labels: 1, Refused: true, Others: template, Items: Rules{
			"data":   data,
			"assert": assertion,
		}},
		"removed": differs(
			&Rule{Block: true, IgnoredIf: always, Others: template, Items: removed},
			&Rule{Block: true, Refused: true, Others: template, Items: removed}),

		"language": differs(nil, &Rule{Block: true, Refused: true, Others: bare, Items: Rules{
			"compatible_with": {Block: true, Others: literal},
		}}),

		"provider": {Block: true, Labels: 1, Aliased: true, Finish: []Step{CheckSchema}, Items: Rules{
			"alias":    literal,
			"version":  {Mode: expr.Literal, Check: isVersion, IgnoredIf: ifNull},
			"for_each": differs(template, ignored),
			Escape:     escape,
		}},
		"terraform": settings(differs(literal, template), differs(stateStore, &Rule{Action: Add})),
	}}
}

// settings returns the rule for the terraform block, given the rules for the
// arguments of a backend and for a state store.
func settings(argument, stateStore *Rule) *Rule {
	nested := &Rule{Block: true, Others: argument}
	backendWith := func(block string) *Rule { return &Rule{Others: argument, Items: Rules{block: nested}} }

	return &Rule{Block: true, Container: true, Others: &Rule{Action: Add}, Items: Rules{
		"required_version": {Mode: expr.Literal, Check: isVersion, PerFile: JoinConstraints},
		"required_providers": {
			Block: true, Action: Merge, Others: &Rule{Mode: expr.Requirement, Check: isRequirement},
		},
		"backend": {Block: true, Labels: 1, Single: true, Others: argument, PerFile: OneStore, ByLabel: Rules{
			"remote":     backendWith("workspaces"),
			"kubernetes": backendWith("exec"),
			"oss":        backendWith("assume_role"),
			"cos":        backendWith("assume_role"),
		}},
		"cloud": {Block: true, Group: "backend", Single: true, Others: argument, PerFile: OneStore, Items: Rules{
			"workspaces": nested,
		}},
		"state_store":   stateStore,
		"provider_meta": {Block: true, Labels: 1, Others: literal, IgnoredIf: always},
		"experiments":   {Mode: expr.Bare, Action: Add},
		"language":      {Mode: expr.Bare, Action: Add},
		"encryption":    encryption(),
	}}
}

// encryption returns the rule for OpenTofu's encryption block. Terraform refuses the block,
// merged or not.
func encryption() *Rule {
	fallback := &Rule{Block: true, Others: template}
	fallback.Items = Rules{"method": bare, "fallback": fallback}
	method := &Rule{Mode: expr.Bare, ErasedIfAbsent: true}
	remote := Rules{"method": method, "fallback": fallback}
	stateOrPlan := &Rule{Block: true, Single: true, Action: Merge, Others: template, Items: Rules{
		"enforced": {Mode: expr.Literal, IgnoredIf: ifAlreadyTrue},
		"method":   method,
		"fallback": fallback,
	}}

	return &Rule{Block: true, Action: Merge, PerFile: OnlyOne, Others: template, Items: Rules{
		"key_provider": {Block: true, Labels: 2, Keyed: true, Single: true, Action: Merge, Others: template, Items: Rules{
			"encrypted_metadata_alias": {Mode: expr.Literal, IgnoredIf: always},
		}},
		"method": {Block: true, Labels: 2, Keyed: true, Single: true, Action: Merge, Others: template, Items: Rules{
			"keys": {Mode: expr.BareOrTemplate},
		}},
		"state": stateOrPlan,
		"plan":  stateOrPlan,
		"remote_state_data_sources": {Block: true, Single: true, Action: Merge, Others: template, Items: Rules{
			"default": {Block: true, Single: true, Action: Merge, Others: template, Items: remote},
			"remote_state_data_source": {
				Block: true, Labels: 1, Keyed: true, Single: true, Action: Merge, Others: template, Items: remote,
			},
		}},
	}}
}
