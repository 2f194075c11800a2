package merge

import "testing"

func TestIsInRegistry(t *testing.T) {
	for source, want := range map[string]bool{
		"a/b/aws":                            true,
		"a-1/B_2/aws//modules/c":             true,
		"registry.example:8443/a/b/aws":      true,
		"./a/b/c":                            false,
		"../a/b/c":                           false,
		"./a/b":                              false,
		"/a/b/c":                             false,
		`C:\m`:                               false,
		"github.com/a/b/c":                   false,
		"bitbucket.org/a/b/c":                false,
		"me@git.example:a/b.git":             false,
		"git::https://git.example/a/b":       false,
		"https://files.example/a/b":          false,
		"bucket.s3.amazonaws.com/m.zip":      false,
		"s3-eu-west-1.amazonaws.com/b/m.zip": false,
		"www.googleapis.com/storage/v1/b/m":  false,
	} {
		if got := isInRegistry(source); got != want {
			t.Errorf("%s: got %t", source, got)
		}
	}
}
