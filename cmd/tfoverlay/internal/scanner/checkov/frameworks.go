package checkov

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// Checkov has a framework for each syntax: "terraform" reads native text, and "terraform_json" JSON.

// frameworksIn returns the framework names in the values of a flag. A value may be a list, such as "a,b" or "['a',
// 'b']".
func frameworksIn(inv *scanner.Invocation, flag string) []string {
	isSeparator := func(r rune) bool { return strings.ContainsRune(`,[]"' `, r) }
	return strings.FieldsFunc(strings.Join(inv.Texts(flag), ","), isSeparator)
}

// runs reports whether Checkov will run a framework.
func runs(inv *scanner.Invocation, framework string) bool {
	chosen := frameworksIn(inv, "--framework")
	isChosen := len(chosen) == 0 || slices.Contains(chosen, "all") || slices.Contains(chosen, framework)
	return isChosen && !skips(inv, framework)
}

func skips(inv *scanner.Invocation, framework string) bool {
	return slices.Contains(frameworksIn(inv, "--skip-framework"), framework)
}

// frameworkOf returns the framework that reads a configuration file.
func frameworkOf(name string) string {
	if isJSON(name) {
		return "terraform_json"
	}
	return "terraform"
}

func isJSON(name string) bool { return strings.HasSuffix(name, ".json") }

// PassesOver implements [scanner.Selective]. In hidden directories and node_modules, Checkov reads JSON files, but
// reads native files only if a module block calls the directory.
func (Scanner) PassesOver(inv *scanner.Invocation, f scanner.ViewFile) string {
	isReadOnDisk := func(source string) bool { return runs(inv, frameworkOf(source)) }
	if skips(inv, frameworkOf(f.Name)) && slices.ContainsFunc(f.Sources, isReadOnDisk) {
		return "Checkov is told to skip the framework " + frameworkOf(f.Name) +
			", and text of the other syntax is merged into this file. Have it run both."
	}
	if !f.IsInFirstTarget && !f.IsCalled && scansOnlyFirst(inv) && !inv.IsForReview {
		return "Where Checkov does not fork, as on macOS and Windows, it scans only the first of several directories. " +
			"Run it once for each."
	}
	wasReadAsJSON := slices.ContainsFunc(f.Sources, isJSON) && runs(inv, "terraform_json")
	if !wasReadAsJSON || f.IsCalled || !strings.HasSuffix(f.Name, ".tf") {
		return ""
	}
	if strings.Contains("/"+f.Name, "/.") || strings.Contains("/"+f.Name, "/node_modules/") {
		return "Checkov reads no .tf file in a hidden directory or node_modules, and JSON is merged into one here. " +
			"Scan that directory by itself, and here pass --skip-path for it."
	}
	return ""
}

// Rejects implements [scanner.Fussy]. Checkov's parser mistakes an argument named "for" or "if" for a keyword, and
// then drops the whole file.
func (Scanner) Rejects(converted []byte) bool {
	isRejected := false
	visit := func(node hclsyntax.Node) hcl.Diagnostics {
		if argument, ok := node.(*hclsyntax.Attribute); ok && (argument.Name == "for" || argument.Name == "if") {
			isRejected = true
		}
		return nil
	}
	blocks, _ := outline.Read("", converted) // The audit catches any other converted file that Checkov cannot parse.
	for _, b := range blocks {
		if body := b.Parse(); body != nil {
			_ = hclsyntax.VisitAll(body, visit) // visit returns no diagnostics.
		}
	}
	return isRejected
}

// Adapt implements [scanner.Adapter]. Merging can move text into a file of the other syntax, so Adapt adds the
// framework for that syntax. Checkov then still reads all the text that the user meant it to read.
func (Scanner) Adapt(inv *scanner.Invocation, t scanner.Twin) error {
	if t.HasNative && runs(inv, "terraform_json") {
		addFramework(inv, "terraform")
	}
	if t.HasJSON && runs(inv, "terraform") {
		addFramework(inv, "terraform_json")
	}
	// With only one framework, Checkov does not fork, and so scans only the first directory (see scansOnlyFirst).
	// The framework "json" has no checks, so adding it is harmless.
	if t.Root != "" && len(inv.Texts("--directory")) > 1 && len(frameworksIn(inv, "--framework")) == 1 {
		addFramework(inv, "json")
	}
	// By default Checkov drops a native file that takes more than ten seconds to parse, as a file of a few
	// megabytes does.
	if inv.Getenv("HCL_PARSE_TIMEOUT_SEC") == "" {
		inv.Setenv("HCL_PARSE_TIMEOUT_SEC", strconv.Itoa(10+t.Largest/10_000))
	}
	return nil
}

// addFramework makes Checkov run one more framework, unless the user has told it to skip that framework.
func addFramework(inv *scanner.Invocation, framework string) {
	if !skips(inv, framework) && !runs(inv, framework) {
		inv.Uses("--framework")[0].Set(append(frameworksIn(inv, "--framework"), framework))
	}
}
