package waiver

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// In each text MARK stands for the marker. A warning must be accepted at each "yes", and
// at no "no".
func TestWhatACommentAccepts(t *testing.T) {
	for name, text := range map[string]string{
		"above a block":               "no {}\n# MARK\n# yes\nyes {\n  a {\n    b = yes\n  }\n} # yes\nno {}\n",
		"on a header":                 "# yes\nyes { # MARK\n  a = yes\n}\nno {}\n",
		"after a one-line block":      "yes { a = yes } // MARK\nno {}",
		"above an argument":           "no {\n  no = 1\n  /* MARK */\n  yes = [\n    yes,\n  ]\n  no = 2\n}\n",
		"after an argument":           "no {\n  no = 1\n  yes = yes #MARK\n  no = 2\n}\n",
		"on an argument's first line": "no {\n  yes = { # MARK\n    a = yes\n  }\n  no = 2\n}\n",
		"above a nested block":        "no {\n  no {\n    # MARK\n    yes {\n      yes = 1\n    }\n    no = 1\n  }\n}\n",
		"twice over":                  "# MARK\nyes {\n  # MARK\n  yes = 1\n  yes = 2\n}\nno {}\n# MARK\nyes {}\n",
		"beside other words":          "#trivy:ignore:A tfoverlay:ignore:other MARK: a reason\nyes {}\n",
		"before a syntax error":       "# MARK\nyes {}\n= broken",
		"apart from any item":         "# yes\n# MARK\n\n# no\nno {}\n",
		"at the end of a block":       "no {\n  no = 1\n  # MARK\n  # yes\n}\nno {}\n",
		"after a closing brace":       "no {\n  no = 1\n} # yes MARK\nno {}\n",
		"within an expression":        "no = [\n  no, # MARK\n  no,\n]\n",
		"in a string":                 "no {\n  no = \"# MARK\"\n  no = 1\n}\n",
		"in a label":                  "no \"# MARK\" {}\n",
		"in a heredoc":                "no = <<EOT\n# MARK\nEOT\nno = 1\n",
		"another code":                "# MARK-longer\n# notMARK\n# tfoverlay:ignore:\nno {}\n",
	} {
		text = strings.ReplaceAll(text, "MARK", "tfoverlay:ignore:code")
		for _, text := range []string{text, source.BOM + strings.ReplaceAll(text, "\n", "\r\n")} {
			accepted := AcceptedIn(&source.File{Text: []byte(text)})
			for _, at := range yesOrNo.FindAllStringIndex(text, -1) {
				if got := accepted.Has("code", at[0]); got != (text[at[0]:at[1]] == "yes") {
					t.Errorf("%s: got %t after %q", name, got, text[:at[0]])
				}
			}
		}
	}
}

var yesOrNo = regexp.MustCompile(`\b(yes|no)\b`)
