package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
)

func newExplain(opts *options) *cobra.Command {
	e := explainer{options: opts}
	cmd := &cobra.Command{
		Use:   "explain [DIR]",
		Short: "Say which file wins for each item that an override sets",
		Long: `Explain lists each item that an override sets in DIR and its subdirectories,
except hidden ones. For each item it shows the value that is used, and then the
values that are not. It masks the values of sensitive variables and outputs.

With --at, it lists only the items that can affect a place, such as the line of a
finding. It exits with code 1 if some directory could not be merged.`,
		Example: `  tfoverlay explain
  tfoverlay explain --address aws_instance.web infra
  tfoverlay explain --at main.tf:10
  tfoverlay explain --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: opts.action(func(args []string) error { return e.explain(dirArgument(args)) }),
	}
	cmd.Flags().BoolVar(&e.asJSON, "json", false, "print the changes as JSON")
	cmd.Flags().StringVar(&e.address, "address", "", "show only the items whose address starts with `PREFIX`")
	cmd.Flags().Var(&e.at, "at", "show only the items that can affect this place on disk")
	return cmd
}

type explainer struct {
	*options
	asJSON  bool
	address string
	at      place

	tree  tree
	texts map[string][]byte // the files that have been quoted, by name
}

// An explanation is the output of explain, in the shape of its JSON.
type explanation struct {
	Changes []explainedChange `json:"changes"`
	// Unmerged has the directories that could not be merged, so their changes may be missing.
	Unmerged []string `json:"unmerged"`
}

type explainedChange struct {
	Dir     string          `json:"dir"`
	Address string          `json:"address"`
	Used    []explainedItem `json:"used"`
	Unused  []explainedItem `json:"unused"`
	// Lost has the names that the base's nested block sets, and the override's block does not.
	Lost []string `json:"lost,omitempty"`
	// Same says that the override only repeats its base.
	Same bool `json:"same,omitempty"`
	// BeatenBy is the place in a tfvars file that sets the variable, if the item is its default.
	BeatenBy *jsonRange `json:"beaten_by,omitempty"`
}

type explainedItem struct {
	Value string    `json:"value"`
	Fate  string    `json:"fate,omitempty"` // "replaced" or "ignored"
	Range jsonRange `json:"range"`
}

func (e *explainer) explain(dir string) (err error) {
	e.tree, err = treeAt(dir)
	if err != nil {
		return err
	}
	e.texts = map[string][]byte{}
	changes, diags, err := e.findChanges(dir)
	if err != nil {
		return err
	}
	answer := explanation{Changes: e.describeAll(changes), Unmerged: e.unmergedDirs(diags)}
	if err := e.printAnswer(answer, dir); err != nil {
		return err
	}
	verdict := e.report(renamed(diags, e.tree.shown))
	if len(answer.Unmerged) > 0 && e.FailOn.Value != "never" {
		return &exit{status: statusFailure}
	}
	return verdict
}

// findChanges returns all the changes in the tree, or with --at the causes of that place.
func (e *explainer) findChanges(dir string) ([]hclmerge.Change, hcl.Diagnostics, error) {
	view := e.view(e.diskAt(e.tree.root))
	diags := view.Diagnostics(e.tree.name)
	if e.at.file == "" {
		return view.Explain(e.tree.name), diags, nil
	}
	at, err := e.at.find(dir, e.tree.root)
	if err != nil {
		return nil, nil, err
	}
	causes := view.Causes(e.tree.name, at)
	diags = append(diags, view.Diagnostics(path.Dir(at.Filename))...) // The place may be outside the tree.
	return causes, diags, nil
}

// unmergedDirs returns the directories in which an error keeps some override from its base.
func (e *explainer) unmergedDirs(diags hcl.Diagnostics) []string {
	dirs := []string{}
	for _, d := range diags {
		name := d.Subject.Filename
		if !hclmerge.CodeOf(d).LeavesUnmerged() || strings.HasSuffix(name, modules.Manifest) {
			continue
		}
		if hclmerge.IsConfig(path.Base(name)) {
			name = path.Dir(name)
		}
		if dir := e.tree.shown(name); !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (e *explainer) printAnswer(answer explanation, dir string) error {
	if e.asJSON {
		return printJSON(answer)
	}
	text := answer.text(filepath.Clean(dir), paletteFor(os.Stdout))
	if text == "" && e.at.file != "" {
		text = "No override is known to affect " + printable(e.at.String()) + ".\n"
	} else if text == "" {
		text = "No override sets any such item.\n"
	}
	_, err := fmt.Print(text)
	return err
}

// describeAll describes the changes that --address selects.
func (e *explainer) describeAll(changes []hclmerge.Change) []explainedChange {
	isHiddenSecret := e.hiddenSecrets(changes)
	described := []explainedChange{}
	for _, c := range changes {
		if !strings.HasPrefix(c.Address, e.address) {
			continue
		}
		if isHiddenSecret[changeKey{c.Dir, c.Address}] {
			c.Sensitive = true
		}
		described = append(described, e.describe(c))
	}
	return described
}

type changeKey struct{ dir, address string }

// hiddenSecrets returns the changes that are sensitive if the files that --without hides are counted too.
// Such a file may be the only one that marks a variable as sensitive.
func (e *explainer) hiddenSecrets(changes []hclmerge.Change) map[changeKey]bool {
	if len(e.Without) == 0 {
		return nil
	}
	withAllFiles := e.view(plan.Omit(os.DirFS(e.tree.root), isNoConfig))
	secrets := map[changeKey]bool{}
	isExplained := map[string]bool{}
	for _, change := range changes {
		if isExplained[change.Dir] {
			continue
		}
		isExplained[change.Dir] = true
		for _, c := range withAllFiles.Explain(change.Dir) {
			secrets[changeKey{c.Dir, c.Address}] = c.Sensitive
		}
	}
	return secrets
}

func (e *explainer) describe(c hclmerge.Change) explainedChange {
	// If any one file passes the value to sensitive(), all are masked. Another may have the same secret in the open.
	isMarked := slices.ContainsFunc(slices.Concat(c.Used, c.Unused), func(r hcl.Range) bool {
		return callsSensitive.MatchString(e.valueAt(r))
	})
	item := func(r hcl.Range, fate string) explainedItem {
		value := e.valueAt(r)
		if isMarked || c.Sensitive && holdsValue(c.Address, value) {
			value = "(sensitive)"
		}
		return explainedItem{Value: value, Fate: fate, Range: newJSONRange(r, e.tree.shown(r.Filename))}
	}
	out := explainedChange{
		Dir:     e.tree.shown(c.Dir),
		Address: c.Address,
		Used:    []explainedItem{},
		Unused:  []explainedItem{},
		Lost:    c.Lost,
		Same:    c.Same,
	}
	if c.BeatenBy != nil {
		beatenBy := newJSONRange(*c.BeatenBy, e.tree.shown(c.BeatenBy.Filename))
		out.BeatenBy = &beatenBy
	}
	for _, r := range c.Used {
		out.Used = append(out.Used, item(r, ""))
	}
	for _, r := range c.Unused {
		fate := "replaced"
		if slices.Contains(c.Ignored, r) {
			fate = "ignored"
		}
		out.Unused = append(out.Unused, item(r, fate))
	}
	return out
}

// holdsValue reports whether the text of an item holds the value of its variable, output or module input.
// A description, for example, does not.
func holdsValue(address, text string) bool {
	if strings.HasPrefix(address, "module.") {
		return true
	}
	switch path.Ext(address) {
	case ".default", ".value":
		return true
	case ".type":
		return strings.Contains(text, "optional") // The d of optional(T, d) is a default too.
	}
	return false
}

var (
	// itemName matches what precedes the value of an argument: `name = ` or `"name": `.
	itemName       = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"\s*:|[^\s="{]+\s*=)\s*`)
	callsSensitive = regexp.MustCompile(`\bsensitive\s*\(`)
)

// valueAt returns the value of an argument, or all of a block.
func (e *explainer) valueAt(r hcl.Range) string {
	text, isRead := e.texts[r.Filename]
	if !isRead {
		text, _ = fs.ReadFile(os.DirFS(e.tree.root), r.Filename) // If the file has gone, the value is empty.
		e.texts[r.Filename] = text
	}
	return string(itemName.ReplaceAll(r.SliceBytes(text), nil))
}
