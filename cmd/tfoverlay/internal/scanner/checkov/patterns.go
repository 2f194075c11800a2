package checkov

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// regexps are Checkov's patterns. Each is looked for anywhere in the absolute path,
// as a regular expression and as plain text.
type regexps struct{ scanner.RegexpsInScan }

func (regexps) Matches(pattern, _, _, file string) bool {
	// One that starts like a hidden name, such as ".venv", is only plain text.
	isPlain := strings.HasPrefix(pattern, ".") && !strings.HasPrefix(pattern, "..")
	matched, _ := regexp.MatchString(pattern, file)
	return matched && !isPlain || strings.Contains(file, pattern)
}

// InTwin keeps a pattern from seeing the twin's own path, which starts every absolute
// path there. Otherwise "tmp" would skip all the files, and "^/home" none.
func (r regexps) InTwin(pattern, root string) string {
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

// checkPatterns are the values of --skip-check, of which one like ID:REGEX is only for some paths.
type checkPatterns struct{ scanner.RegexpsInScan }

func (checkPatterns) Matches(value, _, scan, file string) bool {
	_, pattern, hasPaths := strings.Cut(value, ":")
	matched, _ := regexp.MatchString(pattern, strings.TrimPrefix(file, scan))
	return hasPaths && matched
}
