package waiver

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

func TestCovers(t *testing.T) {
	for comment, want := range map[string]Reach{
		"#trivy:ignore:AVD-1":          NextLine,
		"// tfsec:ignore:x":            NextLine,
		"# tflint-ignore: rule":        NextLine,
		"# tflint-ignore-file: rule":   WholeFile,
		"/* checkov:skip=CKV_1:why */": WholeBlock,
		"# cortex:skip=CKV_1":          WholeBlock,
		"#ts:skip=AC_1 why":            WholeBlock,
		"# kics-scan ignore-block":     NextLine,
		"# kics-scan ignore":           WholeFile,
		"# kics-scan disable=1":        WholeFile,
		"# nosemgrep: rule":            NextLine,
		"# NOSEM":                      NextLine,
		"# KICS-SCAN Ignore":           WholeFile,
		"# CHECKOV:SKIP=A":             0,
		"#trivy:ignore:A ts:skip=B":    NextLine | WholeBlock,
		"# hosts:skip":                 0,
		"# a plain comment":            0,
	} {
		for _, reach := range []Reach{NextLine, WholeBlock, WholeFile} {
			if got := Covers([]byte(comment), reach); got != (want&reach != 0) {
				t.Errorf("%s: covers %d is %t", comment, reach, got)
			}
		}
	}
}

func TestWhatCoversABlock(t *testing.T) {
	f := &source.File{Text: []byte(`# tflint-ignore-file: file
a {} #trivy:ignore:above
#trivy:ignore:lead
b { #trivy:ignore:header
  x = "#checkov:skip=text" #trivy:ignore:argument
  y {
    #checkov:skip=deep
  }
}
`)}
	blocks, err := tree.TopLevel(f, nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, w := range OnBlock(blocks[1]) {
		got = append(got, string(w.Bytes()))
	}
	if diff := cmp.Diff([]string{"#checkov:skip=deep", "#trivy:ignore:lead", "#trivy:ignore:header"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if line, ok := Above(blocks[1]); !ok || string(line.Bytes()) != "#trivy:ignore:above" {
		t.Errorf("above it is %v", ok)
	}
	if len(OnFile(f)) != 1 {
		t.Error("the file has no waiver")
	}
}

func TestNoGeneratedStringHoldsAMarker(t *testing.T) {
	for _, m := range markers {
		text := "a # " + m.text + ":x b"
		if quoted := expr.Quote(text) + expr.QuoteJSON(text); strings.Contains(m.text, ":") && strings.Contains(quoted, m.text) {
			t.Errorf("%s is in %s", m.text, quoted)
		}
	}
}
