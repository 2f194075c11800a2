// Package examples_test keeps the recipes in the manual the same as the examples, which tests compile and run.
package examples_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestEachRecipeIsTheCodeOfAnExample(t *testing.T) {
	sources, err := filepath.Glob("*/*.go")
	if err != nil {
		t.Fatal(err)
	}
	var code string
	for _, source := range append(sources, "../overlayfs/example_test.go") {
		code += withoutIndents(t, source)
	}
	recipes := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(withoutIndents(t, "../docs/library.md"), -1)
	if len(recipes) < 5 {
		t.Errorf("the page has only %d recipes", len(recipes))
	}
	for _, recipe := range recipes {
		if !strings.Contains(code, "\n"+recipe[1]) {
			t.Errorf("no example has these lines:\n%s", recipe[1])
		}
	}
}

func withoutIndents(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var lines strings.Builder
	for line := range strings.Lines(string(text)) {
		lines.WriteString(strings.TrimSpace(line) + "\n")
	}
	return lines.String()
}
