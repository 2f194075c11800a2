package main

import (
	"cmp"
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

const excludeUsage = "do not copy what matches, so that the scanner skips it or reads it unmerged"

func newRun(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARG...]",
		Short: "Run scanners on the view, with their reports at the lines on disk",
		Long: `Put run before the command that you already use, and change nothing else. A
scanner (trivy, tflint, checkov or conftest) reads the view, and its reports name
the files and lines on disk. Any other command, such as make or pre-commit, runs
on the disk as ever, and each scanner that it starts from PATH reads the view.`,
		Example: `  tfoverlay run -- trivy config .
  tfoverlay run -- make scan
  tfoverlay run --scanner kics -- kics scan -p infra`,
		SuggestFor: []string{"exec"},
		Args:       cobra.MinimumNArgs(1),
		RunE:       opts.action(func(argv []string) error { return (&runner{options: opts, signals: process.Signals()}).run(argv) }),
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

	status  int  // the command's
	scanned bool // a scanner has read the view
}

// run tells the outer run, if any, how it went. The script between the two may ignore our status.
func (r *runner) run(argv []string) error {
	diags, err := r.start(argv)
	diags = r.print(diags)
	if r.scanned {
		err = errors.Join(err, r.outer.NoteScan())
	}
	if why := r.failure(diags); err != nil || why != nil {
		text := fmt.Sprint(err)
		if err == nil {
			text = oneLine(why, false)
		}
		err = errors.Join(err, r.outer.NoteFailure(printable(text)))
	}
	if r.status != 0 {
		return &exit{r.status, err}
	}
	return cmp.Or(err, r.verdict(diags))
}

func (r *runner) start(argv []string) (diags hcl.Diagnostics, err error) {
	cwd, err := realDirectory(".")
	if err != nil {
		return nil, err
	}
	inv := known.Scanners.Read(argv, cwd)
	isScanner := slices.Contains(known.Scanners.Names(r.Scanners), scanner.NameOf(argv[0]))
	switch isEngine := known.Scanners.IsEngine(argv[0]); {
	case isEngine && inv.ScansNothing:
		return nil, &exit{statusUsage, fmt.Errorf("%s reads override files itself, so run it without tfoverlay; run takes only its validate", argv[0])}
	case inv.ScansNothing:
		return nil, r.runOnDisk(argv)
	}
	err = disk.WithTemp(func(temp string) (err error) {
		if isScanner || inv.Scanner != nil {
			diags, err = r.scan(inv, temp)
		} else {
			diags, err = r.launch(argv, cwd, temp)
		}
		return err
	})
	return diags, err
}

// scan runs a scanner on the view.
func (r *runner) scan(inv *scanner.Invocation, temp string) (hcl.Diagnostics, error) {
	slow := time.AfterFunc(2*time.Second, func() {
		note("copying what the scanner reads, and the modules that this calls. To leave out a large tree, pass --exclude.")
	})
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
	slow.Stop()
	if err != nil {
		return nil, err
	}
	r.scanned = true
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	wait := s.Audit(ctx)
	var written hcl.Diagnostics
	if s.Twin.Root == "" {
		err = r.runCommand(s.Cmd, nil)
	} else {
		written, err = r.runInTwin(s)
	}
	audited := make(chan hcl.Diagnostics, 1)
	go func() { audited <- renamed(wait(), s.Twin.Shown) }()
	select {
	case diags := <-audited:
		return append(diags, written...), err
	case s := <-r.signals:
		return written, errors.Join(err, process.Interrupt{Signal: s})
	}
}

func (r *runner) runInTwin(s *scan.Scan) (hcl.Diagnostics, error) {
	snapshot, mapper := writeback.Take(s.Twin), r.newMapper(s.Locator)
	err := r.runCommand(s.Cmd, mapper.Stream)
	// No signal stops this, since files would be lost.
	diags, failure := snapshot.BringBack(mapper, s.Cmd.ProcessState == nil || !s.Cmd.ProcessState.Exited())
	return renamed(diags, s.Twin.Shown), errors.Join(err, failure, process.Until(r.signals, func(ctx context.Context) error {
		noteCauses(ctx, mapper, s.Twin.Shown)
		return nil
	}))
}

// runOnDisk runs a command line as it is, with some more variables.
func (r *runner) runOnDisk(argv []string, env ...string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), env...)
	if err := standin.Bypass(cmd); err != nil {
		return err
	}
	return r.runCommand(cmd, nil)
}

// runCommand runs a command, and keeps its status.
func (r *runner) runCommand(cmd *exec.Cmd, filter process.Filter) (err error) {
	r.status, err = process.Run(cmd, r.signals, filter)
	if cmd.Process == nil {
		return disk.About("cannot run "+cmd.Args[0], err)
	}
	return err
}
