package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/process"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner/known"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/standin"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/writeback"
)

const excludeUsage = "do not merge or copy what matches; the scanner then skips it, or reads it as on disk"

func newRun(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARG...]",
		Short: "Run scanners on the view, with their reports at the lines on disk",
		Long: `Put "tfoverlay run --" before the command that you already use.

If the command is a scanner (trivy, tflint, checkov or conftest), it reads the
view, and its reports name the files and lines on disk. Any other command, such
as make or pre-commit, runs on the disk as usual. Each scanner that it starts
from PATH reads the view.`,
		Example: `  tfoverlay run -- trivy config .
  tfoverlay run -- make scan
  tfoverlay run --scanner kics -- kics scan -p infra`,
		SuggestFor: []string{"exec"},
		Args:       cobra.MinimumNArgs(1),
		RunE: opts.action(func(argv []string) error {
			r := runner{options: opts, signals: process.Signals()}
			return r.run(argv)
		}),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringArrayVar(&opts.Scanners, "scanner", nil, "treat the program `NAME` as a scanner too")
	cmd.Flags().Var(&opts.Exclude, "exclude", excludeUsage)
	cmd.Flags().Var(&opts.Causes, "causes", causesUsage)
	return cmd
}

type runner struct {
	*options
	signals <-chan os.Signal

	status  int  // the exit code of the command
	scanned bool // whether a scanner has read the view
}

// run runs a command line, and prints the diagnostics. The command's own exit code comes first, if it is not 0.
func (r *runner) run(argv []string) error {
	diags, err := r.start(argv)
	diags = r.print(diags)
	err = errors.Join(err, r.tellOuterRun(diags, err))
	if r.status != 0 {
		return &exit{r.status, err}
	}
	if err != nil {
		return err
	}
	return r.verdict(diags)
}

// tellOuterRun tells the run that started this process, if any, how this run went. Our exit code is not
// enough, since the script between the two runs may ignore it.
func (r *runner) tellOuterRun(diags hcl.Diagnostics, runErr error) error {
	if r.scanned {
		if err := r.outer.NoteScan(); err != nil {
			return errors.Join(err, r.outer.NoteFailure(printable(err.Error())))
		}
	}
	if runErr != nil {
		return r.outer.NoteFailure(printable(runErr.Error()))
	}
	if d := r.failure(diags); d != nil {
		return r.outer.NoteFailure(oneLine(d, false))
	}
	return nil
}

// start runs a command line on the view, on the disk, or on the disk with stand-ins.
func (r *runner) start(argv []string) (diags hcl.Diagnostics, err error) {
	cwd, err := realDirectory(".")
	if err != nil {
		return nil, err
	}
	inv := known.Scanners.Read(argv, cwd)
	if inv.ScansNothing && known.Scanners.IsEngine(argv[0]) {
		err := fmt.Errorf("%s reads override files itself, so run it without tfoverlay; run takes only its validate", argv[0])
		return nil, &exit{statusUsage, err}
	}
	if inv.ScansNothing {
		return nil, r.runOnDisk(argv)
	}
	isScanner := inv.Scanner != nil || slices.Contains(known.Scanners.Names(r.Scanners), inv.Name())
	err = disk.WithTemp(func(temp string) (err error) {
		if isScanner {
			diags, err = r.scan(inv, temp)
		} else {
			diags, err = r.launch(argv, cwd, temp)
		}
		return err
	})
	return diags, err
}

// scan runs a scanner on the view. It returns the diagnostics of the view, of the audit, and of the files
// that the scanner wrote.
func (r *runner) scan(inv *scanner.Invocation, temp string) (hcl.Diagnostics, error) {
	s, err := r.prepare(inv, temp)
	if err != nil {
		return nil, err
	}
	r.scanned = true
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	finishAudit := s.Audit(ctx)
	var ofWrites hcl.Diagnostics
	if s.Twin.Root == "" { // Nothing needs merging, so there is no twin.
		err = r.runCommand(s.Cmd, nil)
	} else {
		ofWrites, err = r.runInTwin(s)
	}
	audited := make(chan hcl.Diagnostics, 1)
	go func() { audited <- renamed(finishAudit(), s.Twin.Shown) }()
	select {
	case diags := <-audited:
		return append(diags, ofWrites...), err
	case signal := <-r.signals:
		return ofWrites, errors.Join(err, process.Interrupt{Signal: signal})
	}
}

// prepare builds the twin for a scanner. A signal stops it.
func (r *runner) prepare(inv *scanner.Invocation, temp string) (*scan.Scan, error) {
	slow := time.AfterFunc(2*time.Second, func() {
		note("copying what the scanner reads, and the modules that this calls. To leave out a large tree, pass --exclude.")
	})
	defer slow.Stop()
	var s *scan.Scan
	err := process.Until(r.signals, func(ctx context.Context) error {
		t, notes, err := scan.Plan(r.sourceFor(nil, inv), inv)
		if err != nil {
			return err
		}
		for _, text := range notes {
			note(text)
		}
		s, err = scan.Prepare(ctx, t, temp)
		return err
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// runInTwin runs the scanner with its output mapped, and brings the files that it wrote to the disk.
func (r *runner) runInTwin(s *scan.Scan) (hcl.Diagnostics, error) {
	snapshot := writeback.Take(s.Twin)
	mapper := r.newMapper(s.Locator)
	runErr := r.runCommand(s.Cmd, mapper.Stream)

	// The files are brought back even after a failure or a signal, since they would otherwise be lost.
	wasKilled := s.Cmd.ProcessState == nil || !s.Cmd.ProcessState.Exited()
	diags, writeErr := snapshot.BringBack(mapper, wasKilled)

	interrupt := process.Until(r.signals, func(ctx context.Context) error {
		noteCauses(ctx, mapper, s.Twin.Shown)
		return nil
	})
	return renamed(diags, s.Twin.Shown), errors.Join(runErr, writeErr, interrupt)
}

// runOnDisk runs a command line as it is, with some more environment variables.
func (r *runner) runOnDisk(argv []string, env ...string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), env...)
	if err := standin.Bypass(cmd); err != nil {
		return err
	}
	return r.runCommand(cmd, nil)
}

// runCommand runs a command, and keeps its exit code.
func (r *runner) runCommand(cmd *exec.Cmd, filter process.Filter) (err error) {
	r.status, err = process.Run(cmd, r.signals, filter)
	if cmd.Process == nil {
		return disk.About("cannot run "+cmd.Args[0], err)
	}
	return err
}
