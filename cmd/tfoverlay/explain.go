package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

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
		Long: `Explain lists each item that an override sets in DIR and all below it, but for
hidden directories: first the value that is used, and then those that are not.
It masks the default of a sensitive variable and the value of a sensitive
output. With --at, it lists only the items that can affect a place, such as that
of a finding. It exits with status 1 if some directory could not be merged.`,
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

	disk  fs.FS
	texts map[string][]byte // of the files that have been quoted
}

// An explanation is the answer, in the shape of its JSON.
type explanation struct {
	Changes []explainedChange `json:"changes"`
	// Unmerged has the directories for which Changes lacks some or all.
	Unmerged []string `json:"unmerged"`
}

type explainedChange struct {
	Dir     string          `json:"dir"`
	Address string          `json:"address"`
	Used    []explainedItem `json:"used"`
	Unused  []explainedItem `json:"unused"`
	// Lost has what the base's nested block set, and the one that replaces it does not.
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

func (e *explainer) explain(dir string) error {
	t, err := treeAt(dir)
	if err != nil {
		return err
	}
	view, nothing := e.view(e.diskAt(t.root)), "No override sets any such item.\n"
	diags, shown := view.Diagnostics(t.name), t.shown
	var changes []hclmerge.Change
	if e.at.file == "" {
		changes = view.Explain(t.name)
	} else {
		at, err := e.at.find(dir, t.root)
		if err != nil {
			return err
		}
		changes, nothing = view.Causes(t.name, at), "No override is known to affect "+printable(e.at.String())+".\n"
		diags = append(diags, view.Diagnostics(path.Dir(at.Filename))...)
	}
	e.disk, e.texts = os.DirFS(t.root), map[string][]byte{}
	answer := explanation{[]explainedChange{}, []string{}}
	for _, d := range diags {
		name := d.Subject.Filename
		if hclmerge.IsConfig(path.Base(name)) {
			name = path.Dir(name)
		}
		if hclmerge.CodeOf(d).LeavesUnmerged() && !strings.HasSuffix(name, modules.Manifest) && !slices.Contains(answer.Unmerged, shown(name)) {
			answer.Unmerged = append(answer.Unmerged, shown(name))
		}
	}
	secrets := e.hiddenSecrets(changes)
	for _, c := range changes {
		if strings.HasPrefix(c.Address, e.address) {
			c.Sensitive = c.Sensitive || secrets[[2]string{c.Dir, c.Address}]
			answer.Changes = append(answer.Changes, e.describe(c, shown))
		}
	}
	if e.asJSON {
		err = printJSON(answer)
	} else {
		_, err = fmt.Print(cmp.Or(answer.text(filepath.Clean(dir), paletteFor(os.Stdout)), nothing))
	}
	verdict := e.report(renamed(diags, shown))
	if len(answer.Unmerged) > 0 && e.FailOn.Value != "never" {
		verdict = &exit{status: statusFailure}
	}
	return cmp.Or(err, verdict)
}

// hiddenSecrets returns the directory and address of each change that is sensitive
// when the override files that --without hides are counted too.
func (e *explainer) hiddenSecrets(changes []hclmerge.Change) map[[2]string]bool {
	secrets, seen := map[[2]string]bool{}, map[string]bool{}
	whole := e.view(plan.Omit(e.disk, isNoConfig))
	for _, change := range changes {
		if len(e.Without) > 0 && !seen[change.Dir] {
			seen[change.Dir] = true
			for _, c := range whole.Explain(change.Dir) {
				secrets[[2]string{c.Dir, c.Address}] = c.Sensitive
			}
		}
	}
	return secrets
}

func (e *explainer) describe(c hclmerge.Change, shown func(string) string) explainedChange {
	// What one file passes to sensitive(), another may have in the open.
	isMarked := slices.ContainsFunc(slices.Concat(c.Used, c.Unused), func(r hcl.Range) bool { return callsSensitive.MatchString(e.valueAt(r)) })
	item := func(r hcl.Range, fate string) explainedItem {
		value := e.valueAt(r)
		// The d of optional(T, d) is a default too.
		holdsValue := strings.HasPrefix(c.Address, "module.") || strings.HasSuffix(c.Address, ".default") || strings.HasSuffix(c.Address, ".value") ||
			strings.HasSuffix(c.Address, ".type") && strings.Contains(value, "optional")
		if c.Sensitive && holdsValue || isMarked {
			value = "(sensitive)"
		}
		return explainedItem{value, fate, jsonRange{shown(r.Filename), jsonPos(r.Start), jsonPos(r.End)}}
	}
	out := explainedChange{shown(c.Dir), c.Address, []explainedItem{}, []explainedItem{}, c.Lost, c.Same, nil}
	if r := c.BeatenBy; r != nil {
		out.BeatenBy = &jsonRange{shown(r.Filename), jsonPos(r.Start), jsonPos(r.End)}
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

var (
	itemName       = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"\s*:|[^\s="{]+\s*=)\s*`)
	callsSensitive = regexp.MustCompile(`\bsensitive\s*\(`)
	lineBreaks     = regexp.MustCompile(`\s*\n\s*`)
)

// valueAt returns the value of an argument, or all of a block.
func (e *explainer) valueAt(r hcl.Range) string {
	text, read := e.texts[r.Filename]
	if !read {
		text, _ = fs.ReadFile(e.disk, r.Filename) // If it has gone, the value is empty.
		e.texts[r.Filename] = text
	}
	return string(itemName.ReplaceAll(r.SliceBytes(text), nil))
}

// text returns the answer for people. Top is the directory that was asked about.
func (answer explanation) text(top string, p palette) string {
	var b strings.Builder
	for _, c := range answer.Changes {
		b.WriteString(p.paint(bold, printable(c.Address)))
		if filepath.Clean(c.Dir) != top {
			b.WriteString(" in " + printable(c.Dir))
		}
		b.WriteString("\n")
		items, rank := slices.Clone(c.Unused), map[string]int{}
		for i, item := range items {
			rank[item.Range.Filename] = i
		}
		// The latest file first, as the winner is.
		slices.SortStableFunc(items, func(a, b explainedItem) int { return cmp.Compare(rank[b.Range.Filename], rank[a.Range.Filename]) })
		var rows bytes.Buffer
		table := tabwriter.NewWriter(&rows, 0, 0, 3, ' ', 0)
		if len(c.Used) == 0 {
			_, _ = fmt.Fprint(table, "  (not set)\t\t\n") // A buffer takes any write.
		}
		items = slices.Concat(c.Used, items)
		if c.Same {
			items[0].Fate = "same"
		}
		for i, value := range shortened(items) {
			_, _ = fmt.Fprintf(table, "  %s\t%s:%d\t%s\n", value, cell(items[i].Range.Filename), items[i].Range.Start.Line, items[i].Fate)
		}
		_ = table.Flush()
		for line := range strings.Lines(rows.String()) {
			b.WriteString(strings.TrimRight(line, " \n") + "\n")
		}
		if r := c.BeatenBy; r != nil {
			fmt.Fprintf(&b, "  %s %s:%d\n", p.paint(yellow, "the engine uses no default, since the variable is set at"), printable(r.Filename), r.Start.Line)
		}
		if len(c.Lost) > 0 {
			fmt.Fprintf(&b, "  %s %s\n", p.paint(yellow, "lost with the replaced block:"), printable(strings.Join(c.Lost, ", ")))
		}
	}
	for _, dir := range answer.Unmerged {
		fmt.Fprintf(&b, "%s could not be merged, so what its overrides set is not all shown. Run tfoverlay check.\n", printable(dir))
	}
	return b.String()
}

func cell(text string) string { return strings.ReplaceAll(printable(text), "\t", " ") }

// shortened returns the values of some items, each on one short line. It shows a long one from just
// before the place where it parts from the value that is most like it, so that no two look alike.
func shortened(items []explainedItem) (values []string) {
	const widest, before = 60, 20
	texts := make([][]rune, len(items))
	for i, item := range items {
		texts[i] = []rune(cell(lineBreaks.ReplaceAllString(item.Value, " ")))
	}
	for _, text := range texts {
		common := 0
		for _, other := range texts {
			n := 0
			for n < min(len(text), len(other)) && text[n] == other[n] {
				n++
			}
			if !slices.Equal(text, other) {
				common = max(common, n)
			}
		}
		if common > widest-before {
			text = append([]rune("..."), text[common-before:]...)
		}
		if len(text) > widest {
			text = append(slices.Clip(text[:widest-3]), '.', '.', '.')
		}
		values = append(values, string(text))
	}
	return values
}
