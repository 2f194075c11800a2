// Tfoverlay shows Terraform modules with their override files merged, and runs
// other programs on that view. Run "tfoverlay help", or see docs/cli.md.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/process"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/standin"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/watch"
)

// Exit statuses, other than those passed on by run.
const (
	statusFailure = 1
	statusUsage   = 2
)

func main() { os.Exit(run()) }

func run() int {
	opts := &options{outer: standin.Leave(os.Args[0])}
	if opts.outer != "" {
		_ = opts.outer.NoteLineage(watch.Lineage()) // If this fails, so do the notes that a scan cannot do without.
	}
	root := newRoot(opts)
	if name := scanner.NameOf(os.Args[0]); opts.standsInFor(name) {
		opts.isStandIn = true
		root.SetArgs(append([]string{"run", "--", name}, os.Args[1:]...))
	}
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	end := new(exit)
	if !errors.As(err, &end) {
		fmt.Fprintf(os.Stderr, "tfoverlay: %s\nRun '%s --help' for usage.\n", strings.TrimSpace(err.Error()), cmd.CommandPath())
		return statusUsage
	}
	if end.err != nil {
		for line := range strings.SplitSeq(end.err.Error(), "\n") {
			note(line)
		}
	}
	return end.status
}

// An exit ends the program with a status, and a line for err if there is one.
// Any other error comes from cobra, and is one of usage.
type exit struct {
	status int
	err    error
}

func (e *exit) Error() string { return fmt.Sprintf("exit status %d", e.status) }

// action loads the settings, and does a command's work. Its errors are failures, and not errors of usage.
func (o *options) action(do func(args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := o.load(cmd, args)
		if err == nil {
			err = do(args)
		} else if takesAScanner(cmd) {
			_ = o.outer.NoteFailure("its settings have an error") // This run fails either way.
		}
		if i := (process.Interrupt{}); errors.As(err, &i) {
			return &exit{status: i.Status()}
		}
		if end := new(exit); err == nil || errors.As(err, &end) {
			return err
		}
		return &exit{statusFailure, err}
	}
}

func newRoot(opts *options) *cobra.Command {
	root := &cobra.Command{
		Use:   "tfoverlay",
		Short: "See Terraform modules with their override files merged",
		Long: `Terraform merges override.tf and *_override.tf into a module, and most other
tools do not. tfoverlay shows the view, which is the module as Terraform sees
it, and runs other programs on that. It never changes the files that it reads.`,
		Example: `  tfoverlay run -- trivy config .
  tfoverlay diff infra
  tfoverlay check`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	opts.declare(root)
	root.AddCommand(newRun(opts), newReview(opts), newDiff(opts), newCat(opts), newExplain(opts), newCheck(opts), newExport(opts), newMap(opts))
	return root
}

// release is the version, if the linker has set it.
var release string

// version returns the version or the commit that the program was built from, if it is recorded.
func version() string {
	info, ok := debug.ReadBuildInfo()
	if release != "" || !ok {
		return cmp.Or(release, "(devel)")
	}
	i := slices.IndexFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == "vcs.revision" })
	if i >= 0 && (info.Main.Version == "" || info.Main.Version == "(devel)") {
		return info.Settings[i].Value
	}
	return cmp.Or(info.Main.Version, "(devel)")
}
