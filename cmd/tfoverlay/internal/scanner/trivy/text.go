package trivy

import (
	"regexp"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// isMadeUp reports whether the findings of a file type refer to a file that Trivy generated. Trivy converts a
// Terraform plan to a file named main.tf, whose lines match no file on disk.
func isMadeUp(fileType string) bool { return strings.HasPrefix(fileType, "terraformplan") }

var (
	// title matches the start of the section for one file in a table report, such as "main.tf (terraform)". The
	// group is the file type.
	title = regexp.MustCompile(`^\S.* \(([a-z-]+)\)\s*$`)
	// verdict matches the start of a finding, such as "AWS-0026 (HIGH):". The line starts with PASS or FAIL only
	// with --include-non-failures.
	verdict = regexp.MustCompile(`^\s*(PASS|FAIL):|^(\S+ \()?(LOW|MEDIUM|HIGH|CRITICAL|UNKNOWN)\)?:`)
	// logEntry matches the time and the level at the start of a log line.
	logEntry = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\S+\s+(DEBUG|INFO|WARN|ERROR|FATAL)\s`)
	// trail matches a line such as "via main.tf:1-4 (module.db)", which names a block around a finding or a module
	// call that leads to the finding. The group matches only for a module call.
	trail = regexp.MustCompile(`^[│\s]*via (.* \(module\.)?`)
)

// DescribeLine implements [report.TextReporter].
func (Scanner) DescribeLine(text string, line *report.Line) {
	if logEntry.MatchString(text) {
		line.IsLog = true
		return
	}
	if step := trail.FindStringSubmatch(text); step != nil {
		line.IsAside = true
		line.NamesCaller = step[1] != ""
	}
	if result := verdict.FindStringSubmatch(text); result != nil {
		line.StartsFinding = true
		line.Passed = result[1] == "PASS"
	}
	// Most lines are not titles, and this test is much faster than the regular expression.
	if !strings.Contains(text, " (") {
		return
	}
	if kind := title.FindStringSubmatch(text); kind != nil {
		line.StartsFile = true
		line.IsMadeUp = isMadeUp(kind[1])
	}
}

// typeInMessage finds the type of the file in the message of a SARIF result.
var typeInMessage = regexp.MustCompile(`^Artifact: .*\nType: (\S+)`)

// Habits implements [report.StandardReporter].
func (Scanner) Habits() report.Habits {
	return report.Habits{
		From:         scanner.FromScan,
		HasNoColumns: true,
		IsMadeUpType: isMadeUp,
		IsMadeUpResult: func(message string) bool {
			kind := typeInMessage.FindStringSubmatch(message)
			return kind != nil && isMadeUp(kind[1])
		},
		RenameInMessage: func(message, oldPath, newPath string) string {
			rest, ok := strings.CutPrefix(message, "Artifact: "+oldPath+"\n")
			if !ok {
				return message
			}
			return "Artifact: " + newPath + "\n" + rest
		},
	}
}
