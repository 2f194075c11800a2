package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

// If udiff alone ever passes this test, drop diffmatchpatch.
func TestManyEditsNeedTheSecondDiffLibrary(t *testing.T) {
	const blocks = 400
	var before, after strings.Builder
	for i := range blocks {
		const block = "resource \"a\" \"r%d\" {\n  name = \"x\"\n  size = %d\n}\n"
		fmt.Fprintf(&before, block, i, 1)
		fmt.Fprintf(&after, block, i, 2)
	}
	deletedLines := func(list []udiff.Edit) int {
		text, err := udiff.ToUnified("a", "b", before.String(), list, 0)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Count(text, "\n-")
	}
	if got := deletedLines(edits(before.String(), after.String())); got != blocks {
		t.Errorf("our diff deletes %d lines, want %d", got, blocks)
	}
	if got := deletedLines(udiff.Lines(before.String(), after.String())); got <= blocks {
		t.Errorf("udiff alone deletes only %d lines, so diffmatchpatch is no longer needed", got)
	}
}
