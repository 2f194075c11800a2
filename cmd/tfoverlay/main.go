// Tfoverlay shows Terraform modules with their override files merged, and runs
// other programs on that view. Run "tfoverlay help", or see docs/cli.md.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/process"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/standin"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/watch"
)

// The exit codes of tfoverlay itself. The subcommand run also passes on the exit code of its command.
const (
	statusFailure = 1
	statusUsage   = 2
)

func main() { os.Exit(run()) }

func run() int {
	opts := &options{outer: standin.Leave(os.Args[0])}
	if opts.outer != "" {
		// If the directory cannot be written, NoteScan will fail too, and that error is reported.
		_ = opts.outer.NoteLineage(watch.Lineage())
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
	var end *exit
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

// An exit is an error that ends the program with an exit code. If err is set, it is printed first.
// Any other error that reaches the top comes from cobra, and is a usage error.
type exit struct {
	status int
	err    error
}

func (e *exit) Error() string { return fmt.Sprintf("exit status %d", e.status) }

// action returns a function for cobra that loads the settings, and then does a command's work.
func (o *options) action(do func(args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := o.load(cmd, args); err != nil {
			if takesAScanner(cmd) {
				_ = o.outer.NoteFailure("its settings have an error") // This run fails either way.
			}
			return asExit(err)
		}
		return asExit(do(args))
	}
}

// asExit turns the error of a command into an [exit], so that it is not taken for a usage error.
func asExit(err error) error {
	if err == nil {
		return nil
	}
	var interrupt process.Interrupt
	if errors.As(err, &interrupt) {
		return &exit{status: interrupt.Status()}
	}
	var end *exit
	if errors.As(err, &end) {
		return err
	}
	return &exit{statusFailure, err}
}

func newRoot(opts *options) *cobra.Command {
	root := &cobra.Command{
		Use:   "tfoverlay",
		Short: "See Terraform modules with their override files merged",
		Long: `Terraform merges override.tf and *_override.tf into a module, and most other
tools do not. tfoverlay shows the view, which is the module as Terraform sees
it, and runs other programs on the view. It never changes your files.`,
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
	const unknown = "(devel)"
	if release != "" {
		return release
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return unknown
	}
	if info.Main.Version != "" && info.Main.Version != unknown {
		return info.Main.Version
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return setting.Value
		}
	}
	return unknown
}
