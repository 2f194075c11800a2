package main

import (
	"strings"
	"testing"
)

func TestPrintsTheMerge(t *testing.T) {
	var out strings.Builder
	if err := run(&out, "../aws"); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{"size = 200\n": true, "0.0.0.0/0": true, "size = 20\n": false, "override.tf": false} {
		if strings.Contains(out.String(), text) != want {
			t.Errorf("having %q should be %t in:\n%s", text, want, &out)
		}
	}
}
