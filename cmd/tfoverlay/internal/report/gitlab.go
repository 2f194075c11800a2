package report

import (
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/jsonedit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
)

// This file has GitLab's formats.

// mapGitLabSAST maps GitLab's SAST report.
func mapGitLabSAST(m *Mapper, root *jsonedit.Node) {
	from := locate.Reported{From: m.habitsOf(root.Get("scan", "scanner", "id").Text()).From}
	root.Get("vulnerabilities").EditEach(func(v *jsonedit.Node) {
		at := v.Get("location")
		origin, _ := m.MoveLines(at.Get("file"), at.Get("start_line"), at.Get("end_line"), from)
		m.NoteFinding(origin)
	})
}

// mapCodeQuality maps GitLab's code quality report, which has the same format as Code Climate's.
func mapCodeQuality(m *Mapper, root *jsonedit.Node) {
	root.Each("location", func(issue *jsonedit.Node) {
		issue.Each("path", func(at *jsonedit.Node) {
			var origin locate.Origin
			if span := at.Get("lines"); span != nil {
				origin, _ = m.MoveLines(at.Get("path"), span.Get("begin"), span.Get("end"), locate.Reported{})
			} else if span := at.Get("positions"); span != nil {
				origin, _ = m.MovePositions(at.Get("path"), span.Get("begin"), span.Get("end"), locate.Reported{})
			}
			m.NoteFinding(origin)
		})
	})
}
