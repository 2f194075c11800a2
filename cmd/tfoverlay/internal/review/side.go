package review

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
)

// A Preparer is a scanner that needs a twin changed before it can report every finding.
type Preparer interface {
	// PrepareTwin returns replacement texts for some files of a twin. Every line must keep its number.
	PrepareTwin(t *twin.Twin) map[*plan.File][]byte
}

// A side is the base or the work tree, with its scan once that has run.
type side struct {
	twin  *twin.Twin
	plan  *plan.Plan
	notes []string
	// varFiles lists the variable files, such as tfvars files, that the scanner is told to read.
	varFiles []string
	// ignored has the configuration files that git ignores.
	ignored map[string]bool
	// unknown lists the other files and directories whose old state the base lacks. These are the scan targets in
	// which git knows no file, and the rule files that the change edits.
	unknown []string
	modules map[string]*module        // by directory
	calls   map[string][]modules.Call // by root module

	scan     *scan.Scan
	report   scanner.Outcome
	status   int // the scanner's exit code
	findings []Finding
	diags    hcl.Diagnostics
}

// planSide plans the twin for one side, which is the disk as a patch shows it.
func (r *reviewer) planSide(patch *disk.Patch) (*side, error) {
	inv := r.Command.Again() // Building a twin changes its invocation, so each side has its own.
	inv.AskForFindings()
	t, notes, err := scan.Plan(r.Source(patch, inv), inv)
	if err != nil {
		return nil, err
	}
	s := &side{
		twin:     t,
		plan:     t.Plan.Plan,
		notes:    notes,
		varFiles: t.Names(scanner.VarFile),
		modules:  map[string]*module{},
		calls:    map[string][]modules.Call{},
	}
	s.ignored = r.ignoredConfiguration(s)
	s.unknown = slices.Concat(r.unknownTargets(s), r.changedRules())
	return s, nil
}

func (r *reviewer) sides() []*side { return []*side{r.base, r.work} }

// namesIn returns the names of the wanted files in a directory, whether or not the twin holds these files.
func (s *side) namesIn(dir string, isWanted func(file string) bool) (names []string) {
	entries, _ := s.plan.Patch.ReadDir(s.plan.OnDisk(dir)) // A directory that this side lacks has no entries.
	for _, e := range entries {
		if isWanted(e.Name()) && !e.IsDir() {
			names = append(names, path.Join(dir, e.Name()))
		}
	}
	return names
}

// nameOf returns the name that a real path has in the plans.
func nameOf(file string) string {
	name, _ := disk.Within(disk.Root(file), file)
	return name
}

// run builds the twin in a new directory within temp, and scans it.
func (s *side) run(ctx context.Context, temp string) error {
	temp, err := os.MkdirTemp(temp, disk.TempPrefix)
	if err != nil {
		return err
	}
	if err := s.build(ctx, temp); err != nil {
		return err
	}
	finishAudit := s.scan.Audit(ctx)
	printed, err := s.capture(ctx)
	if err != nil {
		return err
	}
	s.status = printed.Status
	s.report = s.twin.Tool.ReadOutcome(printed)
	s.findings = s.readFindings()
	s.diags = finishAudit()
	return ctx.Err()
}

// capture runs the scanner and returns all its output. A [scanner.Splitter] may be run several times.
func (s *side) capture(ctx context.Context) (all scanner.Output, err error) {
	whole := s.scan.Cmd
	splitter, ok := s.twin.Tool.Scanner.(scanner.Splitter)
	if !ok {
		return scan.Capture(ctx, whole)
	}
	for _, argv := range splitter.Split(s.twin.Tool) {
		printed, err := scan.Capture(ctx, &exec.Cmd{Path: whole.Path, Args: argv, Dir: whole.Dir, Env: whole.Env})
		if err != nil {
			return scanner.Output{}, err
		}
		all.Stdout += printed.Stdout + "\n"
		all.Stderr += printed.Stderr
		all.Status = worseStatus(all.Status, printed.Status)
	}
	return all, nil
}

// worseStatus returns the higher of two exit codes, or -1 if a signal ended either run.
func worseStatus(a, b int) int {
	if a < 0 || b < 0 {
		return -1
	}
	return max(a, b)
}

// build builds the twin. The texts from a [Preparer] are in the plan only while the twin is written, so the
// scanner sees them and the rest of the review sees the texts of the view.
func (s *side) build(ctx context.Context, temp string) (err error) {
	if preparer, ok := s.twin.Tool.Scanner.(Preparer); ok {
		for file, text := range preparer.PrepareTwin(s.twin) {
			inView := file.Text
			file.Text = text
			defer func() { file.Text = inView }()
		}
	}
	s.scan, err = scan.Prepare(ctx, s.twin, temp)
	return err
}

// messages returns the last lines that a failed scanner printed, with paths mapped to the disk. The messages of a
// successful scan are never shown, since they may quote a secret.
func (s *side) messages() []string {
	const most = 50
	name := s.twin.Tool.Name()
	var lines []string
	for line := range strings.Lines(s.scan.Locator.Scrub(report.Uncoloured(s.report.Messages))) {
		line = strings.TrimRight(line, " \t\r\n")
		if line != "" {
			lines = append(lines, name+": "+line)
		}
	}
	if len(lines) == 0 {
		return []string{fmt.Sprintf("%s gave no full report and no message, and ended with status %d", name, s.status)}
	}
	return lines[max(len(lines)-most, 0):]
}
