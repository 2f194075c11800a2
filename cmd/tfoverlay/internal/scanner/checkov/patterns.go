package checkov

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// regexps are the patterns of --skip-path. Checkov searches for each pattern anywhere in the absolute path, both
// as a regular expression and as plain text.
type regexps struct{ scanner.RegexpsInScan }

// Matches implements [scanner.Patterns].
func (regexps) Matches(pattern, _, _, file string) bool {
	if strings.Contains(file, pattern) {
		return true
	}
	// A pattern that starts like a hidden name, such as ".venv", counts only as plain text.
	if strings.HasPrefix(pattern, ".") && !strings.HasPrefix(pattern, "..") {
		return false
	}
	matched, _ := regexp.MatchString(pattern, file)
	return matched
}

// InTwin implements [scanner.Patterns]. Every absolute path in the twin starts with the twin's root, which a
// pattern must not see. Otherwise "tmp" would skip all the files, and "^/home" would skip none.
func (r regexps) InTwin(pattern, root string) string {
	// This Python expression consumes the root if the path starts with the root, and otherwise consumes nothing.
	afterRoot := fmt.Sprintf("^(?:%s|(?!%[1]s))", regexp.QuoteMeta(root))
	rest, anchored := strings.CutPrefix(pattern, "^")
	_, malformed := regexp.Compile(pattern)
	switch {
	case anchored:
		return afterRoot + rest
	case !r.Matches(pattern, "", "", root+"/"):
		return pattern
	case malformed != nil:
		pattern = regexp.QuoteMeta(pattern)
	}
	return afterRoot + ".*?(?:" + pattern + ")"
}

// checkPatterns are the values of --skip-check. A value of the form ID:REGEX skips the check only in the paths
// that match.
type checkPatterns struct{ scanner.RegexpsInScan }

// Matches implements [scanner.Patterns].
func (checkPatterns) Matches(value, _, scan, file string) bool {
	_, pattern, hasPaths := strings.Cut(value, ":")
	matched, _ := regexp.MatchString(pattern, strings.TrimPrefix(file, scan))
	return hasPaths && matched
}
