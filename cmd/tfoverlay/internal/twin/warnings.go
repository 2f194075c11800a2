package twin

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// A Warning says how a run may differ from a scan of the view, or from a run on disk.
type Warning struct {
	Code hclmerge.Code
	Name string // the file that it is about, or ""
	Line int    // or 0
	Text string
}

// Diagnostics returns those of the view that the command gets.
func (t *Twin) Diagnostics() hcl.Diagnostics {
	view, readsJSON := t.Plan.View, t.tool.JSON == tool.KeepJSON && t.Plan.Options.Native
	if readsJSON {
		view = t.Plan.JSONView
	}
	return slices.DeleteFunc(t.focus.Diagnostics(view), func(d *hcl.Diagnostic) bool {
		// That warning is for programs that would read JSON without a schema.
		return readsJSON && hclmerge.CodeOf(d) == hclmerge.CodeBlockInJSON || t.skipsAllOf(path.Dir(d.Subject.Filename))
	})
}

// skipsAllOf reports whether the command is told to pass over each configuration file of a directory.
func (t *Twin) skipsAllOf(dir string) bool {
	if !t.Plan.Lists(dir) || len(t.tool.Values(tool.Skip)) == 0 {
		return false
	}
	names := t.primaries(dir)
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !t.isSkipped(t.Plan.Sources(name)[0]) })
}

// CheckScope warns of each way in which the scan will not be one of the view.
func (t *Twin) CheckScope() {
	if t.tool.Remote != "" {
		t.warn(Warning{Code: hclmerge.CodeOutsideView, Text: fmt.Sprintf("the command fetches %s itself, and reads it unmerged; clone it, and scan the clone", t.tool.Remote)})
	}
	// Scanners read hidden directories too. What is installed in them, the user cannot mend.
	hidden := slices.DeleteFunc(slices.Clone(t.focus.Foreign), func(d *plan.Dir) bool { return !t.tool.Fetches || t.downloadsOf(d.Name+"/x") != "" })
	for _, gap := range t.Plan.Gaps(slices.Concat(t.focus.Own, hidden), t.tool.Fetches) {
		skipped := false
		for name := gap.Name; name != "." && !skipped; name = path.Dir(name) {
			skipped = t.isSkipped(name) && !t.focus.Owns(name)
		}
		if !skipped {
			t.warn(Warning{hclmerge.CodeOutsideView, gap.Name, gap.Line, gap.Reason})
		}
	}
	for _, d := range t.focus.Own {
		t.checkDialect(d)
		t.checkRejected(d)
		t.checkInstalled(d)
	}
	t.checkSelections()
}

// checkInstalled warns if the scanner cannot see which modules are installed for d, and some of
// them are merged. It then fetches its own copy of each.
func (t *Twin) checkInstalled(d *plan.Dir) {
	if !t.tool.Fetches {
		return
	}
	for _, manifest := range d.Manifests {
		entry, _ := t.Plan.NameOf(t.Plan.OnDisk(manifest))
		isSeen := entry == manifest && slices.ContainsFunc(t.scanned, func(tree string) bool { return plan.Under(tree, manifest) }) && t.Plan.IsDeep(d.Name)
		for _, inv := range append([]*tool.Invocation{t.tool}, t.tool.Inner...) {
			for name := manifest; name != d.Name && name != "."; name = path.Dir(name) {
				isSeen = isSeen && !t.skips(inv, name)
			}
		}
		if !isSeen && slices.ContainsFunc(t.Plan.Dirs(), func(m *plan.Dir) bool { return m.Merged() && plan.Under(path.Dir(entry), m.Name) }) {
			t.warn(Warning{hclmerge.CodeOutsideView, manifest, 0, "the scanner does not read this file, so it fetches the modules again and reads them unmerged; " +
				"scan the directory without skipping .terraform, or pass it --tf-exclude-downloaded-modules"})
		}
	}
}

// checkSelections warns of each pattern that tells a file of the view from one that it is made of.
func (t *Twin) checkSelections() {
	for _, v := range t.tool.Values(tool.Select) {
		for _, d := range t.focus.Own {
			for i := 0; d.Merged() && i < len(d.Files); i++ {
				name := path.Join(d.Name, d.Files[i].Name)
				for _, source := range t.Plan.Sources(name) {
					if t.matches(v, source) != t.matches(v, name) {
						t.warn(Warning{hclmerge.CodeUnmatchedPath, source, 0, describe(v) + " treats this file differently in the view, where its text is in a file " +
							"of another name; make the pattern match every name that ends in .tf, or none"})
					}
				}
			}
		}
	}
}

// checkDialect warns if a directory has files for both engines, and no dialect is chosen.
// If it has override files too, the view has an error for that.
func (t *Twin) checkDialect(d *plan.Dir) {
	if t.Plan.Options.Dialect != 0 || slices.ContainsFunc(d.Hidden, hclmerge.IsOverride) {
		return
	}
	var tofu string
	hasTF := false
	for _, f := range d.Files {
		switch name := t.Plan.Sources(path.Join(d.Name, f.Name))[0]; {
		case !hclmerge.IsConfig(f.Name):
		case strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tf"):
			hasTF = true
		case tofu == "":
			tofu = name
		}
	}
	if hasTF && tofu != "" {
		t.warn(Warning{hclmerge.CodeDialectUnset, tofu, 0, "only OpenTofu reads this file, and scanners differ on it; " +
			"pass --dialect=opentofu to have it scanned, or --dialect=terraform to leave it out"})
	}
}

// checkRejected warns of each argument that an override brings into a native file, if the
// command cannot parse a file with such an argument.
func (t *Twin) checkRejected(d *plan.Dir) {
	for _, f := range d.Files {
		name := path.Join(d.Name, f.Name)
		if f.View == nil || !strings.HasSuffix(name, ".tf") {
			continue
		}
		for _, argument := range rejected(f.Text, t.tool.Rejects) {
			argument.NameRange.Filename = name
			origin, err := f.View.Origin(argument.NameRange)
			if err == nil && origin.Filename != name {
				t.warn(Warning{hclmerge.CodeOutsideView, origin.Filename, origin.Start.Line, fmt.Sprintf(
					"the scanner cannot parse an argument named %q, so it passes over all of %s; move the block that has it to a file of its own",
					argument.Name, path.Base(t.Plan.Sources(name)[0]))})
				break
			}
		}
	}
}

// rejected returns the arguments in native text that have one of some names, in order.
func rejected(text []byte, names []string) (arguments []*hclsyntax.Attribute) {
	if len(names) == 0 || !regexp.MustCompile(`(?m)(^|\{)[ \t]*(`+strings.Join(names, "|")+`)[ \t]*=`).Match(text) {
		return nil
	}
	file, _ := hclsyntax.ParseConfig(text, "", hcl.InitialPos) // The view reports any error.
	_ = hclsyntax.VisitAll(file.Body.(*hclsyntax.Body), func(n hclsyntax.Node) hcl.Diagnostics {
		if argument, ok := n.(*hclsyntax.Attribute); ok && slices.Contains(names, argument.Name) {
			arguments = append(arguments, argument)
		}
		return nil
	})
	slices.SortFunc(arguments, func(a, b *hclsyntax.Attribute) int { return a.NameRange.Start.Byte - b.NameRange.Start.Byte })
	return arguments
}
