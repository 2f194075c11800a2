package checkov

import (
	"strings"
	"testing"
)

// Each @ marks where the suffix belongs.
func TestRenameCalls(t *testing.T) {
	for _, marked := range []string{
		`module "a@" {}`,
		"\uFEFFmodule /* é */ a@ {\r\n  b = module.a@[0].id\r\n}\r\n",
		`x = "module.a is ${module.a@.id}" # module.a`,
		"x = <<-E\n  module a ${module.a@.id}\n  E\n",
		"x = (module\n.a@)",
		`x = [module.ab, module.b.a, var.module.a, { module = "a" }]`,
		`resource "module" "a" {}`,
		`module "a@" { oops`,
	} {
		text := strings.ReplaceAll(marked, "@", "")
		if got := string(renameCalls([]byte(text), map[string]bool{"a": true}, "@")); got != marked {
			t.Errorf("got %q, want %q", got, marked)
		}
	}
}
