package tool

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file has what the generic profile guesses from the text of a shell script.

// redirected has the variables that lead into the twin there.
var redirected = []string{"PWD", "TF_DATA_DIR", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}

var (
	// climbs matches a path that starts by leaving a directory, as in "cd ../infra" or "$here/..".
	climbs = regexp.MustCompile(`(?:[\s"'=]|[)}]"?/|\$\w+/|\s\./)(\.\.(?:/[^\s"';&|()$]*)?)(?:$|[\s"';&|)])`)
	// findsItself matches the ways in which a script gets its own path.
	findsItself = regexp.MustCompile(`\$\{?(0|BASH_SOURCE)`)
	// movesAway matches a text after which we cannot tell where a relative path starts.
	movesAway = regexp.MustCompile(`\b(cd|pushd) +[^\s]+[\s;&]|[)}"\w]/$`)
	// writes matches a file that a shell sends output to.
	writes = regexp.MustCompile(`(?:>|\btee (?:-a )?) *["']?([^\s"';&|()<>$]+)`)
)

// readScript adds what a command line may read and write if it runs a script, whether that is
// in a file or in an argument.
func (inv *Invocation) readScript(argv []string) {
	file, script := scriptOf(argv)
	words := wordsOf(strings.Join(argv, " "))
	inv.guessNeeds(append(words, wordsOf(script)...))

	// The caller can change a path in an argument, but not one in the file or in a variable.
	fixed := script + " " + strings.Join(slices.DeleteFunc(words, func(word string) bool { return !strings.Contains(word, "$") }), " ")
	fixed = os.Expand(fixed, func(variable string) string {
		if slices.Contains(redirected, variable) {
			return "."
		}
		return os.Getenv(variable)
	})
	inv.Fixed = slices.DeleteFunc(append(inv.Fixed, wordsOf(fixed)...), func(word string) bool { return !filepath.IsAbs(word) })

	for _, arg := range argv[1:] {
		if strings.Contains(arg, " ") {
			script += "\n" + arg
		}
	}
	for _, at := range climbs.FindAllStringSubmatchIndex(script, -1) {
		switch before, climb := script[:at[2]], script[at[2]:at[3]]; {
		case file != "" && findsItself.MatchString(before):
			inv.Reaches = append(inv.Reaches, filepath.Join(filepath.Dir(file), climb))
		case !movesAway.MatchString(strings.TrimSuffix(before, "$PWD/")):
			inv.Reaches = append(inv.Reaches, climb)
		}
	}
	inv.ReachesTop = strings.Contains(script, "--show-toplevel")
	for _, found := range writes.FindAllStringSubmatch(script, -1) {
		inv.imply(MaybeReport, found[1])
	}
}

// scriptOf returns the file of the script that a command line runs, and the start of its text.
// Both are empty if there is none.
func scriptOf(argv []string) (file, text string) {
	const most = 64 << 10
	for _, word := range argv[:min(len(argv), 2)] {
		if !isFile(word) {
			continue
		}
		if f, err := os.Open(word); err == nil {
			start, _ := io.ReadAll(io.LimitReader(f, most))
			_ = f.Close() // Nothing read is lost if this fails.
			if bytes.HasPrefix(start, []byte("#!")) || strings.HasSuffix(word, ".sh") {
				return word, string(start)
			}
		}
	}
	return "", ""
}
