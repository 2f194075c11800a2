package checkov

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/jsonedit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// A record is the result of one check in Checkov's JSON.
type record struct{ *jsonedit.Node }

func (r record) lines() (first, last *jsonedit.Node) {
	return r.Get("file_line_range").At(0), r.Get("file_line_range").At(1)
}

// nearestCaller returns the module block that calls the record's module. The block's path may be relative to any
// of the scanned directories.
func (r record) nearestCaller() (file, first, last *jsonedit.Node) {
	lines := r.Get("caller_file_line_range")
	return r.Get("caller_file_path"), lines.At(0), lines.At(1)
}

// finding converts a record from the given framework to a finding.
func (r record) finding(framework string) scanner.Finding {
	first, last := r.lines()
	return scanner.Finding{
		Check:       r.Get("check_id").Text(),
		Title:       r.Get("check_name").Text(),
		Severity:    r.Get("severity").Text(),
		Link:        r.Get("guideline").Text(),
		Place:       scanner.PlaceAt(r.Get("file_abs_path").Text(), first.Number(), last.Number()),
		Callers:     r.callers(),
		Block:       withoutCallSuffixes(r.Get("resource").Text()),
		IsTerraform: framework == "terraform" || framework == "terraform_json",
	}
}

// callers returns the module calls that lead to a finding, with the outermost last. It combines two parts of the
// record. The breadcrumbs have an absolute path for each call, but no lines. The caller fields have lines, but
// only for the nearest call.
func (r record) callers() (callers []scanner.Place) {
	for _, crumb := range slices.Backward(r.Get("breadcrumbs", "source_module_").Elements()) {
		callers = append(callers, scanner.Place{Path: crumb.Get("path").Text()})
	}
	file, first, last := r.nearestCaller()
	nearest := scanner.PlaceAt(file.Text(), first.Number(), last.Number())
	if nearest.Path == "" {
		return callers
	}
	if callers == nil {
		return []scanner.Place{nearest}
	}
	if strings.HasSuffix(callers[0].Path, nearest.Path) {
		nearest.Path = callers[0].Path
	}
	callers[0] = nearest
	return callers
}

// JSONFormats implements [report.JSONReporter]. With several frameworks, the report is a list.
func (Scanner) JSONFormats() []report.JSONFormat {
	mapReport := func(m *report.Mapper, root *jsonedit.Node) {
		root.Each("file_line_range", func(object *jsonedit.Node) { record{object}.moveToDisk(m) })
	}
	return []report.JSONFormat{
		{Has: []string{"check_type"}, Map: mapReport},
		{Has: []string{"0.check_type"}, Map: mapReport},
	}
}

// file returns the file that a record is about.
func (r record) file(m *report.Mapper) locate.Reported {
	file := locate.Reported{Path: r.Get("file_path").Text(), From: scanner.FromScan}
	absolute := r.Get("file_abs_path").Text()
	// For a finding in a Terraform plan, the absolute path names the plan file, and so is of no use.
	if !hasSameBase(absolute, file.Path) || !m.Knows(locate.Reported{Path: absolute}) {
		return file
	}
	// The absolute path shows which scanned directory the record's other paths are relative to.
	if base, ok := strings.CutSuffix(filepath.ToSlash(absolute), filepath.ToSlash(file.Path)); ok {
		file.Base = base
	}
	file.Path = absolute
	return file
}

// hasSameBase reports whether two paths end in the same file name.
func hasSameBase(p, other string) bool {
	return disk.WithBase(p, path.Base(filepath.ToSlash(other))) == p
}

// moveToDisk replaces the paths and line numbers in a record with those on disk.
func (r record) moveToDisk(m *report.Mapper) {
	file := r.file(m)
	callerFile, callerFirst, callerLast := r.nearestCaller()
	caller, _ := m.MoveLines(callerFile, callerFirst, callerLast, file)
	first, last := r.lines()
	origin, ok := m.MoveLines(jsonedit.Encode(file.Path), first, last, file)
	if !ok {
		return
	}
	for _, key := range []string{"file_path", "file_abs_path", "repo_file_path", "definition_context_file_path"} {
		if p := r.Get(key); hasSameBase(p.Text(), file.Path) {
			p.SetText(disk.WithBase(p.Text(), path.Base(origin.Filename)))
		}
	}
	for _, line := range r.Get("code_block").Elements() {
		number, remark := m.MoveExcerptLine(file, line.At(0).Number(), origin)
		line.At(0).SetNumber(number)
		line.At(1).SetText(report.WithRemark(line.At(1).Text(), remark))
	}
	if r.Get("check_result", "result").Text() == "FAILED" {
		origin.Caller = caller.Range
		m.NoteFinding(origin)
	}
}
