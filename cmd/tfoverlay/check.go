package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scan"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

func newCheck(opts *options) *cobra.Command {
	c := checker{options: opts}
	cmd := &cobra.Command{
		Use:   "check [DIR...]",
		Short: "Report overrides that are refused, ignored or cannot be merged",
		Long: `Check reports problems with the overrides in each DIR, in its subdirectories, and
in the local modules that they call. It skips hidden directories. It ends with a
count of the override files, and exits with code 1 if there is an error.`,
		Example: `  tfoverlay check
  tfoverlay check --fail-on=warning stacks modules
  tfoverlay check --exclude vendor --sarif > tfoverlay.sarif`,
		RunE: opts.action(c.check),
	}
	cmd.Flags().BoolVar(&c.asJSON, "json", false, "print the diagnostics as JSON")
	cmd.Flags().BoolVar(&c.asSARIF, "sarif", false, "print the diagnostics as SARIF")
	cmd.Flags().Var(&opts.Exclude, "exclude", "skip the directories and files that match")
	cmd.MarkFlagsMutuallyExclusive("json", "sarif")
	return cmd
}

type checker struct {
	*options
	asJSON, asSARIF bool

	overrides sync.Map // the name of each override file seen
}

func (c *checker) check(dirs []string) error {
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	var diags hcl.Diagnostics
	for _, dir := range dirs {
		found, err := c.diagnose(dir)
		if err != nil {
			return err
		}
		diags = append(diags, found...)
	}
	diags = c.unignored(diags)
	if err := c.printReport(diags); err != nil {
		return err
	}
	return c.verdict(diags)
}

func (c *checker) printReport(diags hcl.Diagnostics) error {
	switch {
	case c.asJSON:
		return printJSON(newJSONReport(diags))
	case c.asSARIF:
		return printJSON(newSARIFLog(diags))
	}
	_, err := fmt.Println(describe(diags, paletteFor(os.Stdout)) + c.summary(diags))
	return err
}

// diagnose returns the diagnostics of one directory that the user named, and counts its override files.
func (c *checker) diagnose(dir string) (hcl.Diagnostics, error) {
	t, err := treeAt(dir)
	if err != nil {
		return nil, err
	}
	base := c.diskAt(t.root)
	if scan.InHook() {
		base, err = c.withoutIgnoredOverrides(t)
		if err != nil {
			return nil, err
		}
	}
	// The view lists each directory through this filter, so the filter sees every override file.
	base = plan.Omit(base, func(name string, e fs.DirEntry) bool {
		if e.IsDir() {
			return c.isExcluded(t, name)
		}
		if hclmerge.IsOverride(e.Name()) && !names.InDataDir(name) && !c.isExcluded(t, name) {
			c.overrides.Store(name, true)
		}
		return false // An excluded file is still merged. Only its diagnostics are left out.
	})
	diags := c.view(base).Diagnostics(t.name)
	diags = slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool { return c.isExcluded(t, d.Subject.Filename) })
	return renamed(diags, t.shown), nil
}

// isExcluded reports whether --exclude matches a name or a directory above it, since a module call may
// lead into an excluded directory. The directory that the user named, and those above it, never count.
func (c *checker) isExcluded(t tree, name string) bool {
	for ; !plan.Under(name, t.name); name = path.Dir(name) {
		if c.Exclude.Match(filepath.Join(t.root, name)) {
			return true
		}
	}
	return false
}

// withoutIgnoredOverrides returns the disk without the override files of a tree that git ignores. Such
// files are no part of a commit.
func (c *checker) withoutIgnoredOverrides(t tree) (fs.FS, error) {
	source := c.source(nil, t.root)
	source.Skips = func(name string, _ bool) bool {
		return strings.HasPrefix(path.Base(name), ".") || c.Exclude.Match(filepath.Join(t.root, name))
	}
	m := plan.NewMirror(source)
	if err := m.Add(t.name, true); err != nil {
		return nil, err
	}
	ignored := scan.IgnoredOverrides(m.Plan)
	for _, name := range ignored {
		note(t.shown(name) + scan.LeftOutOfHook)
	}
	return plan.Omit(source.Disk, func(name string, _ fs.DirEntry) bool { return slices.Contains(ignored, name) }), nil
}

// summary says what was checked. Without the count, a check that ran before the override files were
// generated would look like a success.
func (c *checker) summary(diags hcl.Diagnostics) string {
	files := 0
	for range c.overrides.Range {
		files++
	}
	return fmt.Sprintf("Found %s, %s.", count(files, "override file"), tally(diags))
}

// count returns a number of things in words, such as "no errors" or "1 error".
func count(n int, thing string) string {
	switch n {
	case 0:
		return "no " + thing + "s"
	case 1:
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
