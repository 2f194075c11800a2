package main

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/terraform-linters/tflint-plugin-sdk/hclext"
	"github.com/terraform-linters/tflint-plugin-sdk/terraform/addrs"
	sdk "github.com/terraform-linters/tflint-plugin-sdk/tflint"
	"github.com/terraform-linters/tflint/plugin"
)

// A runner lets a rule call tflint directly, where a plugin would use gRPC. It
// has the methods that this example's rules need, for the root module.
type runner struct {
	sdk.Runner
	server *plugin.GRPCServer
	files  map[string]*hcl.File
}

func (r runner) GetModulePath() (addrs.Module, error)    { return r.server.GetModulePath(), nil }
func (r runner) GetFiles() (map[string]*hcl.File, error) { return r.files, nil }

// DecodeRuleConfig leaves each rule with its defaults.
func (r runner) DecodeRuleConfig(string, any) error { return nil }

func (r runner) GetModuleContent(schema *hclext.BodySchema, opts *sdk.GetModuleContentOption) (*hclext.BodyContent, error) {
	if opts == nil {
		opts = &sdk.GetModuleContentOption{}
	}
	content, diags := r.server.GetModuleContent(schema, *opts)
	if diags.HasErrors() {
		return nil, diags
	}
	return content, nil
}

// WalkExpressions enters each expression in native syntax.
func (r runner) WalkExpressions(walker sdk.ExprWalker) (diags hcl.Diagnostics) {
	for _, f := range r.files {
		if body, ok := f.Body.(*hclsyntax.Body); ok {
			diags = diags.Extend(hclsyntax.VisitAll(body, func(n hclsyntax.Node) hcl.Diagnostics {
				if e, ok := n.(hcl.Expression); ok {
					return walker.Enter(e)
				}
				return nil
			}))
		}
	}
	return diags
}

func (r runner) EmitIssue(rule sdk.Rule, message string, at hcl.Range) error {
	_, err := r.server.EmitIssue(rule, message, at, false)
	return err
}

// EmitIssueWithFix drops the fix, since the view is read-only.
func (r runner) EmitIssueWithFix(rule sdk.Rule, message string, at hcl.Range, _ func(sdk.Fixer) error) error {
	return r.EmitIssue(rule, message, at)
}
