package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/process"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/review"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner/known"
)

func newReview(opts *options) *cobra.Command {
	r := reviewer{options: opts}
	cmd := &cobra.Command{
		Use:   "review --base REF [flags] -- SCANNER [ARG...]",
		Short: "Fail a change for the findings that it adds",
		Long: `Review runs Trivy, Checkov or tflint twice: on the view of the work tree, and on
the view of the merge base of REF and HEAD. It prints the findings that are new,
and exits with code 1 if there are any. A finding that has only moved is not new.
Only the modules that the change affects are scanned.`,
		Example: `  tfoverlay review --base origin/main -- trivy config .
  tfoverlay review --base origin/main --sarif -- checkov -d infra > new.sarif`,
		Args: cobra.MinimumNArgs(1),
		RunE: opts.action(r.review),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&r.ref, "base", "", "the branch or commit `REF` that the change is for")
	cmd.Flags().BoolVar(&r.asSARIF, "sarif", false, "print the new findings as SARIF")
	cmd.Flags().Var(&opts.Exclude, "exclude", excludeUsage)
	_ = cmd.MarkFlagRequired("base") // MarkFlagRequired fails only for an unknown flag.
	return cmd
}

type reviewer struct {
	*options
	ref     string
	asSARIF bool
}

func (r *reviewer) review(argv []string) error {
	signals := process.Signals()
	cwd, err := realDirectory(".")
	if err != nil {
		return err
	}
	request := review.Request{
		Ref:       r.ref,
		Command:   known.Scanners.Read(argv, cwd),
		Source:    r.sourceFor,
		IsIgnored: r.Ignore.Match,
	}
	return disk.WithTemp(func(temp string) error {
		var result *review.Result
		err := process.Until(signals, func(ctx context.Context) (err error) {
			result, err = review.Run(ctx, request, temp)
			return err
		})
		if errors.Is(err, review.ErrUnsupported) {
			return &exit{statusUsage, errors.New("review compares findings, and can read only those of a scan by trivy, checkov or tflint; " +
				"start that scanner directly, with no script around it")}
		}
		if err != nil {
			return err
		}
		return r.conclude(result)
	})
}

// conclude prints the result of a review, and returns its verdict.
func (r *reviewer) conclude(result *review.Result) error {
	if err := r.outer.NoteScan(); err != nil {
		return err
	}
	err := r.printResult(result) // If there is an error, the diagnostics and notes below may explain it.
	verdict := r.report(renamed(result.Diagnostics, result.Scan.Twin.Shown))
	for _, text := range result.Notes {
		note(text)
	}
	if err != nil {
		return err
	}
	if len(result.New) > 0 {
		return &exit{status: statusFailure}
	}
	return verdict
}

// printResult prints the new findings. If a scan has failed, it prints nothing and returns that failure.
func (r *reviewer) printResult(result *review.Result) error {
	switch {
	case result.Failure != nil:
		return result.Failure
	case r.asSARIF:
		return printFindingsAsSARIF(result)
	}
	return printFindings(result)
}
