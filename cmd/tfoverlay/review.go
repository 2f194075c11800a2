package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/process"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/review"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/revision"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/diagnostic"
)

func newReview(opts *options) *cobra.Command {
	r := reviewer{options: opts}
	cmd := &cobra.Command{
		Use:   "review --base REF [flags] -- SCANNER [ARG...]",
		Short: "Fail a change for the findings that it adds",
		Long: `Review has Trivy, Checkov or tflint scan the view of the work tree, and that of
the commit at which HEAD left REF. It prints the findings that are new, and exits
with status 1 if there are any. A finding that has only moved is not new.`,
		Example: `  tfoverlay review --base origin/main -- trivy config .
  tfoverlay review --base origin/main --sarif -- checkov -d infra > new.sarif`,
		Args: cobra.MinimumNArgs(1),
		RunE: opts.action(r.review),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&r.ref, "base", "", "the branch or commit `REF` that the change is for")
	cmd.Flags().BoolVar(&r.asSARIF, "sarif", false, "print the new findings as SARIF")
	cmd.Flags().Var(&opts.Exclude, "exclude", excludeUsage)
	_ = cmd.MarkFlagRequired("base") // It has just been declared.
	return cmd
}

type reviewer struct {
	*options
	ref     string
	asSARIF bool
}

// A side is the scan of the base, or of the work tree.
type side struct {
	*scan
	findings []review.Finding
	diags    hcl.Diagnostics
	unparsed []string // the files that the scanner could not parse
	failed   bool     // the scanner gave no report
}

func (r *reviewer) review(argv []string) error {
	signals := process.Signals()
	cwd, err := realDirectory(".")
	if err != nil {
		return err
	}
	inv := tool.Read(argv, cwd)
	if !inv.AskForFindings() {
		return &exit{statusUsage, errors.New("review compares findings, and can read only those of a scan by trivy, checkov or tflint; start that scanner directly, with no script around it")}
	}
	top, commit, err := revision.MergeBase(cwd, r.ref)
	if err != nil {
		return about("--base", err)
	}
	var base, work side
	var diags hcl.Diagnostics
	err = disk.WithTemp(func(temp string) error {
		return process.Until(signals, func(ctx context.Context) error {
			t, err := r.planScan(inv)
			if err != nil {
				return err
			}
			dirs := scopeOf(t.Plan.Plan)
			for _, name := range t.Inputs {
				dirs[t.Plan.OnDisk(name)] = true
			}
			sides, ctx := errgroup.WithContext(ctx)
			sides.Go(func() error { return work.run(ctx, t, temp) })
			sides.Go(func() error {
				c, err := checkOut(top, commit, temp, dirs, revision.Sparse(top), !inv.Shallow)
				if err != nil {
					return err
				}
				c.AddInstalled()
				return r.scanBase(ctx, &base, tool.ReadInMirror(argv, cwd, c.Root), t, temp)
			})
			if err = sides.Wait(); err == nil {
				diags = slices.Concat(work.diags, work.newlyUnparsed(&base), base.diags, renamed(maskedEdits(base.twin.Plan.Plan, t.Plan.Plan, base.twin.Tool.Mirror), work.shown))
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	if err := r.outer.NoteScan(); err != nil {
		return err
	}
	if work.failed {
		_ = r.report(diags) // It fails either way.
		return fmt.Errorf("%s could not scan the work tree; to see why, put tfoverlay run -- before its command", inv.Name())
	}
	added := review.Added(base.findings, work.findings)
	if r.asSARIF {
		err = work.printSARIF(added)
	} else {
		asBefore := len(work.findings) - len(added)
		_, err = fmt.Printf("%s%s, %d fixed, %d as before.\n", work.text(added), count(len(added), "new finding"), len(base.findings)-asBefore, asBefore)
	}
	if verdict := r.report(diags); err != nil || len(added) == 0 {
		return cmp.Or(err, verdict)
	}
	return &exit{status: statusFailure}
}

// newlyUnparsed returns an error for each file that the scanner has passed over here, and not in the
// base. Its findings would count as fixed.
func (s *side) newlyUnparsed(base *side) (diags hcl.Diagnostics) {
	for _, file := range s.unparsed {
		if i := slices.Index(base.unparsed, file); i >= 0 {
			base.unparsed = slices.Delete(base.unparsed, i, i+1)
			continue
		}
		diags = append(diags, diagnostic.New(hclmerge.CodeNotScanned, fmt.Sprintf(
			"The scanner cannot parse %s, and so checks none of it. Run terraform validate, or the scanner alone, to see why.", cmp.Or(file, "a file of this change"))))
	}
	return diags
}

// scanBase scans a checkout. Where the base has an error, its findings may be false, and excuse nothing.
func (r *reviewer) scanBase(ctx context.Context, base *side, inv *tool.Invocation, work *twin.Twin, temp string) error {
	inv.AskForFindings()
	addEmpty(inv.Mirror, work)
	t, err := r.in(inv.Mirror).planScan(inv)
	if err == nil {
		err = base.run(ctx, t, temp)
	}
	if err != nil {
		return err
	}
	base.diags = r.ofBase(base.diags, "so its findings there excuse nothing")
	doubted := map[string]bool{}
	for _, d := range base.diags {
		if d.Subject != nil {
			doubted[path.Dir(path.Join(t.Dir, filepath.ToSlash(d.Subject.Filename)))] = true
		}
	}
	base.findings = review.Trusted(base.findings, doubted)
	if base.failed {
		base.diags = append(base.diags, diagnostic.Warning(diagnostic.New(hclmerge.CodeNotScanned, "The base could not be scanned, in whole or in part, so old findings may count as new.")))
	}
	return nil
}

// addEmpty gives a checkout an empty file or directory for each that the scanner is told to read, and
// that only the work tree has. If this fails, so does the scan.
func addEmpty(mirror string, work *twin.Twin) {
	root, err := os.OpenRoot(mirror) // No link may lead a write to the disk.
	if err != nil {
		return
	}
	defer func() { _ = root.Close() }()
	settings := work.Names(tool.Settings)
	for _, name := range slices.Concat([]string{work.Dir}, work.Trees, work.Inputs, settings) {
		info, err := os.Stat(work.Plan.OnDisk(name))
		if _, missing := root.Lstat(name); err != nil || missing == nil {
			continue
		}
		var text []byte
		if path.Ext(name) == ".json" || slices.Contains(settings, name) {
			text = []byte("{}")
		}
		if info.IsDir() {
			_ = root.MkdirAll(name, 0o700)
		} else if root.MkdirAll(path.Dir(name), 0o700) == nil {
			_ = root.WriteFile(name, text, 0o600)
		}
	}
}

// run scans a twin. It keeps the scanner's messages to itself, since they may quote a secret.
func (s *side) run(ctx context.Context, t *twin.Twin, temp string) (err error) {
	if temp, err = os.MkdirTemp(temp, disk.TempPrefix); err != nil {
		return err
	}
	review.NameCallsApart(t)
	if s.scan, err = prepareScan(ctx, t, temp); err != nil {
		return err
	}
	var output, log strings.Builder
	s.cmd.Stdout, s.cmd.Stderr, s.cmd.WaitDelay = &output, &log, time.Second
	wait := s.audit(ctx)
	if err := s.cmd.Start(); err != nil {
		return about("cannot run "+s.cmd.Args[0], err)
	}
	defer context.AfterFunc(ctx, func() { _ = s.cmd.Process.Kill() })() // It may have ended.
	_ = s.cmd.Wait()                                                    // Its status may be for its findings.
	for _, file := range t.Tool.Unparsed(output.String() + log.String()) {
		if relative, err := filepath.Rel(s.cmd.Dir, file); err == nil { // It is absolute, and so differs by side.
			file = relative
		}
		s.unparsed = append(s.unparsed, file)
	}
	findings, ok := review.Read(t, s.locator, output.String())
	s.findings, s.failed, s.diags = findings, !ok || !s.cmd.ProcessState.Exited(), wait()
	return nil
}
