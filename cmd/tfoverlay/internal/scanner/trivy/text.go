package trivy

import (
	"regexp"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// isMadeUp reports whether findings of a type name a file that Trivy has made up. It rebuilds a plan as
// a file named main.tf, whose lines are those of no file.
func isMadeUp(fileType string) bool { return strings.HasPrefix(fileType, "terraformplan") }

var (
	// A title starts the part of a table report for one file, and gives its type.
	title = regexp.MustCompile(`^\S.* \(([a-z-]+)\)\s*$`)
	// A verdict starts a finding. It has PASS or FAIL only with --include-non-failures.
	verdict = regexp.MustCompile(`^\s*(PASS|FAIL):|^(\S+ \()?(LOW|MEDIUM|HIGH|CRITICAL|UNKNOWN)\)?:`)
	// An entry of the log starts with a time and a level.
	logEntry = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\S+\s+(DEBUG|INFO|WARN|ERROR|FATAL)\s`)
	// A trail names a block around a finding, or a module call that leads to it.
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
	if !strings.Contains(text, " (") { // The pattern is slow on the many lines that are no title.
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
