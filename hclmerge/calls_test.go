package hclmerge_test

import (
	"slices"
	"testing"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

func TestParseInstalled(t *testing.T) {
	got, err := hclmerge.ParseInstalled([]byte(`{"Modules": [
		{"Key": "", "Source": "", "Dir": "."},
		{"Key": "a.b", "Source": "x/y/aws", "Version": "1.2.3", "Dir": ".terraform\\modules\\a.b", "Newer": true}]}`))
	want := []hclmerge.Installed{{Dir: "."}, {Key: "a.b", Source: "x/y/aws", Version: "1.2.3", Dir: `.terraform\modules\a.b`}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for text, isValid := range map[string]bool{"": true, "{}": true, "{": false, "[]": false, `{"Modules": [{"Key": "a", "Dir": 1}]}`: false} {
		if got, err := hclmerge.ParseInstalled([]byte(text)); got != nil || (err == nil) != isValid {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}
