package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner/known"
)

// This file has the flag --causes, which run and map share.

const causesUsage = "how to report the overrides behind a finding: as a note, by also repeating a SARIF result at each, or not at all (default note)"

// newMapper returns a mapper of reports that treats causes as the flag says.
func (o *options) newMapper(l *locate.Locator) *report.Mapper {
	mode := cmp.Or(report.CauseMode(o.Causes.Value), report.NoteCauses)
	return &report.Mapper{Resolver: l, Scanners: known.Scanners, Mode: mode}
}

// noteCauses prints each finding that has causes on stderr. It names a cause by address and place, and
// never by value, since the value may be a secret.
func noteCauses(ctx context.Context, mapper *report.Mapper, shown func(name string) string) {
	const most = 20
	spell := func(at locate.Origin) string {
		p := place{file: shown(at.Filename), first: at.Start.Line, last: max(at.Start.Line, at.End.Line)}
		return printable(p.String())
	}
	var b strings.Builder
	noted := 0
	for _, finding := range mapper.Findings() {
		if ctx.Err() != nil {
			return
		}
		all := mapper.Causes(finding)
		if len(all) == 0 {
			continue
		}
		if noted == most {
			b.WriteString("tfoverlay: more findings have causes. For any one, run: tfoverlay explain --at FILE:LINE\n")
			break
		}
		noted++
		fmt.Fprintf(&b, "tfoverlay: the finding at %s depends on %s:\n", spell(finding), count(len(all), "override"))
		causes, rest := locate.First(all)
		var lines []string
		for _, c := range causes {
			lines = append(lines, spell(c.Origin)+"  "+printable(c.Address))
		}
		b.WriteString("  " + strings.Join(lines, "\n  ") + rest + "\n")
	}
	fmt.Fprint(os.Stderr, b.String())
}
