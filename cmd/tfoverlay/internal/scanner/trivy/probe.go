package trivy

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
)

// A prober runs Trivy again on some modules, with the user's flags and a full log.
type prober struct {
	scan *scan.Scan // the user's scan, which has ended
	doubts
}

// A variant is a form of the modules to probe.
type variant struct {
	// isUnmerged says that the modules are as on disk.
	isUnmerged bool
	// unrepeated has the addresses of the blocks that lose their count and for_each.
	unrepeated map[string]bool
}

var (
	asViewed = variant{}
	asOnDisk = variant{isUnmerged: true}
)

// withoutRepetition returns the variant of the view in which the block of each gap has no count or for_each.
func withoutRepetition(gaps []gap) variant {
	v := variant{unrepeated: map[string]bool{}}
	for _, g := range gaps {
		if g.reason != unknownDynamic {
			v.unrepeated[g.block()] = true
		}
	}
	return v
}

// A probeResult is what Trivy has printed in a probe.
type probeResult struct {
	*scan.Scan
	findings []scanner.Finding
	log      string
}

// probe runs Trivy on a variant of the doubtful modules.
func (p prober) probe(ctx context.Context, v variant) (*probeResult, error) {
	t, err := p.plan(v)
	if err != nil {
		return nil, err
	}
	temp, err := os.MkdirTemp(p.scan.Temp, disk.TempPrefix)
	if err != nil {
		return nil, err
	}
	s, err := scan.Prepare(ctx, t, temp)
	if err != nil {
		return nil, err
	}
	_ = newCache(t, s.Cmd, temp) // The probe needs a private cache too, but its downloads are not audited.
	printed, err := scan.Capture(ctx, s.Cmd)
	if err != nil {
		return nil, err
	}
	outcome := t.Tool.ReadOutcome(printed)
	if !outcome.IsComplete {
		return nil, fmt.Errorf("with --debug and --format json it gave no report, and ended with %v", s.Cmd.ProcessState)
	}
	return &probeResult{Scan: s, findings: outcome.Findings, log: printed.Stderr}, nil
}

// plan plans the twin for a probe. The twin has only the modules that are deployed with the doubtful ones.
func (p prober) plan(v variant) (*twin.Twin, error) {
	inv := p.scan.Twin.Tool.Again()
	inv.AskForFindings()
	inv.Force("true", "--debug")
	inv.Force("", "--compliance") // A compliance report has a different layout.
	if inv.Has("--scanners") {
		inv.Force("misconfig", "--scanners")
	}
	inv.Secrets = false
	source := p.scan.Twin.Source
	source.IsUnmerged = v.isUnmerged
	if v.unrepeated != nil {
		source.Options.Native = true // Only native text is edited.
	}
	t, err := twin.New(source, inv)
	if err != nil {
		return nil, err
	}
	for _, d := range t.Plan.Dirs() {
		original := p.scan.Twin.Plan.Dir(d.Name)
		d.IsWithheld = original != nil && original.IsWithheld
	}
	t.Plan.WithholdAllBut(p.dirs)
	if v.unrepeated != nil {
		removeRepetition(t, v.unrepeated)
	}
	return t, nil
}

// removeRepetition removes count and for_each from each block of a twin whose address is in addresses.
func removeRepetition(t *twin.Twin, addresses map[string]bool) {
	for name, f := range t.Plan.Files {
		if path.Ext(name) != ".tf" || t.Plan.Dir(path.Dir(name)).IsWithheld {
			continue
		}
		blocks, _ := outline.Read(name, f.Text) // Trivy drops a file with a syntax error anyway.
		edited := bytes.Clone(f.Text)
		for _, b := range blocks {
			if !addresses[b.Address()] {
				continue
			}
			body := b.Parse()
			for _, name := range []string{"count", "for_each"} {
				if argument := argumentOf(body, name); argument != nil {
					b.Blank(argument, edited)
				}
			}
		}
		f.Text = edited
	}
}
