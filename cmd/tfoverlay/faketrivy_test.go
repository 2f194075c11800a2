package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// A fakeTrivy stands for Trivy where a test is about our own logic. It prints a report in the layout
// of Trivy's JSON. It evaluates variables, locals, count, for_each, dynamic blocks, file, jsondecode and try, follows local and
// installed modules, reads .trivyignore, and takes the flag --tf-vars. It drops a file with an action block.
//
// Its checks are in fakeChecks. As "trivy fs" it also reports each line that holds SECRET.
type fakeTrivy struct {
	target  string
	tfvars  map[string]cty.Value
	results []fakeResult
}

// fakeChecks has the check that fails for each argument which is false.
var fakeChecks = map[string]string{"encrypted": "AWS-0026", "logged": "AWS-0089"}

type fakeResult struct {
	Target            string
	Type              string        `json:",omitempty"`
	Misconfigurations []fakeFinding `json:",omitempty"`
	Secrets           []fakeSecret  `json:",omitempty"`
}

type fakeFinding struct {
	ID, Title, Severity string
	CauseMetadata       struct {
		fakeLines
		Occurrences []fakeOccurrence
	}
}

type fakeSecret struct {
	RuleID string
	fakeLines
}

type fakeLines struct{ StartLine, EndLine int }

type fakeOccurrence struct {
	Resource, Filename string
	Location           fakeLines
}

// installFakeTrivy writes a program named trivy to a directory. It is a script, because tfoverlay
// never starts its own executable as a scanner.
func installFakeTrivy(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "trivy"), []byte("#!/bin/sh\nexec fake-trivy \"$@\"\n"), 0o777)
}

func runFakeTrivy() {
	f := fakeTrivy{tfvars: map[string]cty.Value{}}
	for _, arg := range os.Args[2:] {
		if file, ok := strings.CutPrefix(arg, "--tf-vars="); ok {
			f.readTfvars(file)
		} else if !strings.HasPrefix(arg, "-") {
			f.target = arg
		}
	}
	if _, err := os.Stat(f.target); err != nil {
		fakeFatal(err)
	}
	for _, root := range f.walk(os.Args[1] == "fs") {
		fakeLog("INFO", "scanner", "Scanning root module", "file_path=%q", f.shown(root))
		f.scanModule(root, root, "", f.tfvars, nil)
	}
	_ = json.NewEncoder(os.Stdout).Encode(struct {
		SchemaVersion int
		Results       []fakeResult
	}{2, f.results})
}

// fakeLog writes an entry of the log for one part of Trivy. Only --debug shows what it passes over.
func fakeLog(level, part, message, fields string, values ...string) {
	if level != "ERROR" && !slices.Contains(os.Args, "--debug=true") {
		return
	}
	for _, value := range values {
		fields = strings.Replace(fields, "%q", strconv.Quote(value), 1)
	}
	fmt.Fprintf(os.Stderr, "2026-01-01T00:00:00Z\t%s\t[terraform %s] %s\t%s\n", level, part, message, fields)
}

func fakeFatal(err error) {
	fmt.Fprintln(os.Stderr, "FATAL", err)
	os.Exit(1)
}

func (f *fakeTrivy) readTfvars(file string) {
	text, err := os.ReadFile(file)
	if err != nil {
		fakeFatal(err)
	}
	parsed, _ := hclsyntax.ParseConfig(text, file, hcl.InitialPos)
	for name, attribute := range parsed.Body.(*hclsyntax.Body).Attributes {
		f.tfvars[name] = evaluate(attribute, nil)
	}
}

// walk returns the root modules in the target, and may report secrets on the way.
func (f *fakeTrivy) walk(findsSecrets bool) (roots []string) {
	isCalled := map[string]bool{}
	_ = filepath.WalkDir(f.target, func(file string, e fs.DirEntry, _ error) error {
		if e.IsDir() && (e.Name() == ".git" || e.Name() == names.DataDir) {
			return fs.SkipDir
		}
		if e.IsDir() {
			roots = append(roots, file)
			for _, block := range f.blocksIn(file) {
				if source := evaluate(block.Body.Attributes["source"], nil); source.Type() == cty.String {
					isCalled[filepath.Join(file, source.AsString())] = true
				}
			}
		}
		if findsSecrets && e.Type().IsRegular() {
			f.findSecrets(file)
		}
		return nil
	})
	return slices.DeleteFunc(roots, func(dir string) bool { return isCalled[dir] })
}

func (f *fakeTrivy) findSecrets(file string) {
	text, _ := os.ReadFile(file)
	for i, line := range strings.Split(string(text), "\n") {
		if strings.Contains(line, "SECRET") {
			f.results = append(f.results, fakeResult{Target: f.shown(file), Secrets: []fakeSecret{{"secret", fakeLines{i + 1, i + 1}}}})
		}
	}
}

func (f *fakeTrivy) shown(file string) string {
	relative, _ := filepath.Rel(f.target, file)
	return relative
}

func (f *fakeTrivy) blocksIn(dir string) (blocks hclsyntax.Blocks) {
	files, _ := filepath.Glob(filepath.Join(dir, "*.tf"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		parsed, diags := hclsyntax.ParseConfig(text, f.shown(file), hcl.InitialPos)
		for _, block := range parsed.Body.(*hclsyntax.Body).Blocks {
			if block.Type == "action" {
				diags = diags.Append(&hcl.Diagnostic{Severity: hcl.DiagError, Detail: `Blocks of type "action" are not expected here.`})
			}
		}
		if diags.HasErrors() {
			fakeLog("ERROR", "parser", "Encountered HCL parse error", "file_path=%q err=%q", f.shown(file), diags.Error())
			continue
		}
		blocks = append(blocks, parsed.Body.(*hclsyntax.Body).Blocks...)
	}
	return blocks
}

// evaluate returns the value of an argument, which is unknown if the argument is missing or has a fault.
func evaluate(attribute *hclsyntax.Attribute, scope *hcl.EvalContext) cty.Value {
	if attribute == nil {
		return cty.DynamicVal
	}
	value, diags := attribute.Expr.Value(scope)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

func scopeOf(dir string, blocks hclsyntax.Blocks, inputs map[string]cty.Value) *hcl.EvalContext {
	variables := map[string]cty.Value{}
	for _, block := range blocks {
		if block.Type == "variable" {
			variables[block.Labels[0]] = evaluate(block.Body.Attributes["default"], nil)
		}
	}
	maps.Copy(variables, inputs)
	readFile := function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			text, err := os.ReadFile(filepath.Clean(args[0].AsString()))
			return cty.StringVal(string(text)), err
		},
	})
	scope := &hcl.EvalContext{
		Variables: map[string]cty.Value{
			"var":  cty.ObjectVal(variables),
			"path": cty.ObjectVal(map[string]cty.Value{"module": cty.StringVal(dir)}),
		},
		Functions: map[string]function.Function{"file": readFile, "jsondecode": stdlib.JSONDecodeFunc, "try": tryfunc.TryFunc},
	}
	locals := map[string]cty.Value{}
	for _, block := range blocks {
		for name, attribute := range block.Body.Attributes {
			if block.Type == "locals" {
				locals[name] = evaluate(attribute, scope)
			}
		}
	}
	scope.Variables["local"] = cty.ObjectVal(locals)
	return scope
}

// instancesOf returns the key of each instance of a block, in brackets.
func instancesOf(block *hclsyntax.Block, scope *hcl.EvalContext, address string) (keys []string) {
	count, each := evaluate(block.Body.Attributes["count"], scope), evaluate(block.Body.Attributes["for_each"], scope)
	switch {
	case count.IsKnown():
		n, _ := count.AsBigFloat().Int64()
		for i := range n {
			keys = append(keys, fmt.Sprintf("[%d]", i))
		}
	case each.IsKnown():
		for _, key := range slices.Sorted(maps.Keys(each.AsValueMap())) {
			keys = append(keys, fmt.Sprintf("[%q]", key))
		}
	case block.Body.Attributes["for_each"] != nil:
		fakeLog("DEBUG", "evaluator", "Failed to expand block.", "block=%q", address)
		return nil
	default:
		return []string{""}
	}
	fakeLog("DEBUG", "evaluator", "Expanded block into clones.", "block=%q clones="+strconv.Itoa(len(keys)), address)
	return keys
}

// scanModule checks one instance of a module. Prefix starts the keys of its calls in modules.json.
func (f *fakeTrivy) scanModule(root, dir, prefix string, inputs map[string]cty.Value, callers []fakeOccurrence) {
	blocks := f.blocksIn(dir)
	scope := scopeOf(dir, blocks, inputs)
	for _, block := range blocks {
		at := block.Range()
		name := strings.TrimPrefix(block.Type+"."+strings.Join(block.Labels, "."), "resource.")
		address := name
		for _, caller := range callers {
			address = caller.Resource + "." + address
		}
		for _, key := range instancesOf(block, scope, address) {
			trail := append([]fakeOccurrence{{name + key, at.Filename, fakeLines{at.Start.Line, at.End.Line}}}, callers...)
			scope := withEach(scope, block, key)
			switch block.Type {
			case "resource", "data":
				f.check(block, scope, trail)
				f.checkDynamicBlocks(block, scope, trail, address)
			case "module":
				f.scanCall(root, dir, prefix+block.Labels[0], block, scope, trail)
			}
		}
	}
}

// withEach returns the scope of the instance of a block that has a key, in brackets.
func withEach(scope *hcl.EvalContext, block *hclsyntax.Block, key string) *hcl.EvalContext {
	each := evaluate(block.Body.Attributes["for_each"], scope)
	name, err := strconv.Unquote(strings.Trim(key, "[]"))
	if err != nil {
		return scope
	}
	inner := scope.NewChild()
	inner.Variables = map[string]cty.Value{"each": cty.ObjectVal(map[string]cty.Value{"value": each.AsValueMap()[name]})}
	return inner
}

func (f *fakeTrivy) checkDynamicBlocks(block *hclsyntax.Block, scope *hcl.EvalContext, trail []fakeOccurrence, address string) {
	for _, dynamic := range block.Body.Blocks {
		if dynamic.Type != "dynamic" {
			continue
		}
		each := evaluate(dynamic.Body.Attributes["for_each"], scope)
		if !each.IsKnown() {
			fakeLog("DEBUG", "evaluator", "Failed to expand dynamic block.", "block=%q", address)
		} else if each.LengthInt() > 0 {
			f.check(dynamic.Body.Blocks[0], scope, trail)
		}
	}
}

func (f *fakeTrivy) scanCall(root, dir, key string, call *hclsyntax.Block, scope *hcl.EvalContext, trail []fakeOccurrence) {
	inputs := map[string]cty.Value{}
	for name, attribute := range call.Body.Attributes {
		inputs[name] = evaluate(attribute, scope)
	}
	if source, ok := inputs["source"]; !ok || !source.IsKnown() {
		return
	}
	called := filepath.Join(dir, inputs["source"].AsString())
	installed, _ := modules.ReadManifest(os.DirFS(root), names.DataDir+"/"+modules.Manifest)
	for _, m := range installed {
		if m.Key == key {
			called = filepath.Join(root, m.Dir)
		}
	}
	if _, err := os.Stat(called); err != nil {
		at := trail[0]
		fakeLog("ERROR", "evaluator", "Failed to load module.", "loc=%q", fmt.Sprintf("%s:%d-%d", at.Filename, at.Location.StartLine, at.Location.EndLine))
		return
	}
	f.scanModule(root, called, key+".", inputs, trail)
}

func (f *fakeTrivy) check(block *hclsyntax.Block, scope *hcl.EvalContext, trail []fakeOccurrence) {
	ignored, _ := os.ReadFile(".trivyignore")
	for _, name := range slices.Sorted(maps.Keys(fakeChecks)) {
		attribute := block.Body.Attributes[name]
		if !evaluate(attribute, scope).RawEquals(cty.False) || strings.Contains(string(ignored), fakeChecks[name]) {
			continue
		}
		finding := fakeFinding{ID: fakeChecks[name], Title: "Not " + name, Severity: "HIGH"}
		finding.CauseMetadata.fakeLines = fakeLines{attribute.Range().Start.Line, attribute.Range().End.Line}
		finding.CauseMetadata.Occurrences = trail
		f.results = append(f.results, fakeResult{Target: trail[0].Filename, Type: "terraform", Misconfigurations: []fakeFinding{finding}})
	}
}
