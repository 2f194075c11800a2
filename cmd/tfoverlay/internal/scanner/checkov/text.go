package checkov

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

var (
	// verdict matches a line such as "FAILED for resource: module.a.aws_instance.web[0]".
	verdict = regexp.MustCompile(`^\s*(PASS|FAIL|SKIPP)ED for resource`)
	// resource captures the resource type and name in a verdict, such as "aws_instance" and "web".
	resource = regexp.MustCompile(` for resource: (?:.*\.)?([\w-]+)\.([\w-]+)(?:\[.*\])?\s*$`)
)

// DescribeLine implements [report.TextReporter].
func (Scanner) DescribeLine(text string, line *report.Line) {
	start := strings.TrimLeft(text, " \t")
	if strings.HasPrefix(start, "Guide:") {
		line.IsAside = true
	}
	if strings.HasPrefix(start, "Calling File:") {
		line.IsAside = true
		line.NamesCaller = true
	}
	result := verdict.FindStringSubmatch(text)
	if result == nil {
		return
	}
	line.StartsFinding = true
	line.Passed = result[1] != "FAIL"
	if named := resource.FindStringSubmatch(text); named != nil {
		line.Header = fmt.Sprintf("resource %q %q {", named[1], named[2])
	}
}

// MapFile implements [report.FileReporter] for Checkov's CSV report, which has paths but no line numbers.
func (Scanner) MapFile(m *report.Mapper, text string) (string, bool) {
	if !strings.HasPrefix(text, "Resource,Path,Git Org,") {
		return "", false
	}
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		return m.MapText(text), true
	}
	for _, row := range rows {
		row[1] = m.Scrub(m.Rename(row[1]))
	}
	var out strings.Builder
	w := csv.NewWriter(&out)
	w.UseCRLF = strings.Contains(text, "\r\n")
	_ = w.WriteAll(rows) // Writing to a strings.Builder cannot fail.
	return out.String(), true
}

// Habits implements [report.StandardReporter].
func (Scanner) Habits() report.Habits { return report.Habits{From: scanner.FromStartOrAbove} }
