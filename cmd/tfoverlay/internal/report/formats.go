package report

import (
	"encoding/csv"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
)

// This file has the formats whose findings are mapped where they stand.

func mapTFLint(m *Mapper, root *node) {
	from := locate.Reported{From: tool.FromStart}
	mapIssue := func(issue *node) {
		issue.get("message").setText(m.mapText(issue.get("message").text()))
		for i, r := range append([]*node{issue.get("range")}, issue.get("callers").elements()...) {
			if origin, ok := m.movePositions(r.get("filename"), r.get("start"), r.get("end"), from); ok && i == 0 {
				m.noteFinding(origin)
			}
		}
	}
	root.get("issues").editEach(mapIssue)
	root.get("errors").editEach(mapIssue)
}

// mapValidate maps the output of "terraform validate -json".
func mapValidate(m *Mapper, root *node) {
	root.get("diagnostics").editEach(func(d *node) {
		d.get("detail").setText(m.mapText(d.get("detail").text()))
		r := d.get("range")
		file := locate.Reported{Path: r.get("filename").text(), From: tool.FromScan}
		if origin, ok := m.movePositions(r.get("filename"), r.get("start"), r.get("end"), file); ok {
			number, _ := m.moveExcerptLine(file, d.get("snippet", "start_line").number(), origin)
			d.get("snippet", "start_line").setNumber(number)
			m.noteFinding(origin)
		}
	})
}

func mapCheckov(m *Mapper, root *node) {
	root.each("file_line_range", func(record *node) {
		file, absolute := locate.Reported{Path: record.get("file_path").text(), From: tool.FromScan}, record.get("file_abs_path").text()
		old := path.Base(filepath.ToSlash(file.Path))
		// The absolute path shows which of the directories scanned the others start at. But
		// for a finding in a plan, it is that of the plan.
		if disk.WithBase(absolute, old) == absolute && m.Knows(locate.Reported{Path: absolute}) {
			if base, ok := strings.CutSuffix(filepath.ToSlash(absolute), filepath.ToSlash(file.Path)); ok {
				file.Base = base
			}
			file.Path = absolute
		}
		span := record.get("caller_file_line_range")
		caller, _ := m.moveLines(record.get("caller_file_path"), span.at(0), span.at(1), file)
		span = record.get("file_line_range")
		if origin, ok := m.moveLines(encode(file.Path), span.at(0), span.at(1), file); ok {
			for _, key := range []string{"file_path", "file_abs_path", "repo_file_path", "definition_context_file_path"} {
				if p := record.get(key); disk.WithBase(p.text(), old) == p.text() {
					p.setText(disk.WithBase(p.text(), path.Base(origin.Filename)))
				}
			}
			for _, line := range record.get("code_block").elements() {
				number, remark := m.moveExcerptLine(file, line.at(0).number(), origin)
				line.at(0).setNumber(number)
				line.at(1).setText(withRemark(line.at(1).text(), remark))
			}
			if record.get("check_result", "result").text() == "FAILED" {
				origin.Caller = caller.Range
				m.noteFinding(origin)
			}
		}
	})
}

// checkovCSV is how Checkov's CSV report starts. It has paths, and no lines.
const checkovCSV = "Resource,Path,Git Org,"

func (m *Mapper) mapCheckovCSV(text string) string {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		return m.mapText(text)
	}
	for _, row := range rows {
		row[1] = m.Scrub(m.rename(row[1]))
	}
	var out strings.Builder
	w := csv.NewWriter(&out)
	w.UseCRLF = strings.Contains(text, "\r\n")
	_ = w.WriteAll(rows) // A builder takes any write.
	return out.String()
}

func mapGitLabSAST(m *Mapper, root *node) {
	from := locate.Reported{From: tool.BaseOf(root.get("scan", "scanner", "id").text(), tool.GitLabSAST)}
	root.get("vulnerabilities").editEach(func(v *node) {
		at := v.get("location")
		origin, _ := m.moveLines(at.get("file"), at.get("start_line"), at.get("end_line"), from)
		m.noteFinding(origin)
	})
}

// mapCodeQuality maps GitLab's report of code quality, which is also Code Climate's.
func mapCodeQuality(m *Mapper, root *node) {
	root.each("location", func(issue *node) {
		issue.each("path", func(at *node) {
			var origin locate.Origin
			if span := at.get("lines"); span != nil {
				origin, _ = m.moveLines(at.get("path"), span.get("begin"), span.get("end"), locate.Reported{})
			} else if span := at.get("positions"); span != nil {
				origin, _ = m.movePositions(at.get("path"), span.get("begin"), span.get("end"), locate.Reported{})
			}
			m.noteFinding(origin)
		})
	})
}
