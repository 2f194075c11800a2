package overlayfs_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

var spellings = flag.Int("spellings", 150, "how many files of generated values the scanners must read")

// A speller writes JSON values with all that might trip a scanner's parser.
type speller struct{ *rand.Rand }

func (s speller) pick(options ...string) string { return options[s.IntN(len(options))] }

func (s speller) text() (text string) {
	for range s.IntN(4) {
		text += s.pick("a", " ", `"`, `\`, "\n", "\r\n", "\t", "{", "}", "$${", "%%{", "$ ", "% ", "#", "//", "/*", "*/", " = <<(", "EOT", "é", "\u2028", "'", "\x01")
	}
	return text
}

// expression returns native text. Each @ in a pattern is another expression.
func (s speller) expression(depth int) string {
	if depth == 0 {
		return s.pick("n", "l", "1", "1e3", "2.5E-2", "007", "true", "null", `"a"`, `"}"`, `"\""`, `"\\"`, `"{"`, `"$${"`, "[]", "{}", "é", "l.0", "l.*.if", "l[*].in")
	}
	pattern := s.pick("@", "(@)", "(\n@ # c\n)", "@ /* \" */", "!@", "!!@", "- -@", "@ + @", "@\n== @", "@ && @", "@ ? @ : @", "[@, @]", "[\n@,\n]", "f(@, @)", "f([@]...)",
		"provider::p::f(@)", "{ a = @ }", "{ a: @, if = @, for = 1 }", "{\n a = @\n in = @\n (n) = 1\n é = 2\n}", `{ "a b" = @ }[@]`, "(@).a[@]",
		"[for v in @ : @ if @]", "{ for k, v in @ : k => @... }", `"a${@}"`, `"${@}"`, `"%{ if @ }a%{ endif }"`, "(<<E\n${@} \"\nE\n)")
	for range strings.Count(pattern, "@") {
		pattern = strings.Replace(pattern, "@", s.expression(s.IntN(depth)), 1)
	}
	return pattern
}

func (s speller) template() string {
	e := s.expression(s.IntN(4))
	pattern := s.pick("${@}", "${@}", "${ @ }", "~${@}~", "~${@}~${n}~", "~%{ if @ }~%{ else }~%{ endif }~", "%{ for v in @ }~${v}%{ endfor }", "~")
	for range strings.Count(pattern, "~") {
		pattern = strings.Replace(pattern, "~", s.text(), 1)
	}
	return strings.Replace(pattern, "@", e, 1)
}

func (s speller) value(depth int) string {
	quote := func(text string) string { quoted, _ := json.Marshal(text); return string(quoted) }
	switch s.IntN(4 + 2*min(depth, 1)) {
	case 0:
		return s.pick("1e5", "-1.5e-07", "-0", "1E+2", "0.10", "null", "false", "[]", "{}")
	case 4:
		return "[" + s.value(depth-1) + s.pick(",", ",\n") + s.value(depth-1) + "]"
	case 5:
		key := quote(s.pick("if", "for", "in", "é", "1", "", "-a", "a-b", "true", "//", "${n}", "${f(\"}\")}", s.text()+"${n}", `%{ if n == "" }a%{ endif }`))
		return `{"first": ` + s.value(depth-1) + ", " + key + ": " + s.value(depth-1) + "}"
	}
	return quote(s.template())
}

// validValue returns a value whose strings are all templates to hcl.
func (s speller) validValue() string {
	for {
		v := s.value(2)
		e, _ := hcljson.ParseExpression([]byte(v), "")
		_, diags := e.Value(&hcl.EvalContext{})
		if !slices.ContainsFunc(diags, func(d *hcl.Diagnostic) bool { return d.Expression == nil }) {
			return v
		}
	}
}

func TestRespellingKeepsValues(t *testing.T) {
	element := cty.ObjectVal(map[string]cty.Value{"if": cty.True, "in": cty.StringVal("i"), "a": cty.ListVal([]cty.Value{cty.Zero})})
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{"n": cty.NumberIntVal(2), "é": cty.True, "l": cty.ListVal([]cty.Value{element})}}
	s, compared := speller{rand.New(rand.NewPCG(2, 0))}, 0
	for range *spellings * 20 {
		value := s.validValue()
		view, diags := hclmerge.Merge(map[string][]byte{"a.tf.json": []byte(`{"locals": {"a": ` + value + "}}")}, hclmerge.Options{Native: true})
		f, more := hclsyntax.ParseConfig(view["a.tf.json.tf"], "", hcl.InitialPos)
		body, ok := f.Body.(*hclsyntax.Body)
		if !ok || len(diags)+len(more) > 0 {
			t.Fatalf("%s: %v %v", value, diags, more)
		}
		original, _ := hcljson.ParseExpression([]byte(value), "")
		want, refused := original.Value(ctx)
		got, diags := body.Blocks[0].Body.Attributes["a"].Expr.Value(ctx)
		if refused.HasErrors() != diags.HasErrors() || !refused.HasErrors() && !got.RawEquals(want) {
			t.Fatalf("%s is %#v, %v, and became\n%s%#v, %v", value, want, refused, view["a.tf.json.tf"], got, diags)
		} else if !refused.HasErrors() {
			compared++
		}
	}
	if compared < *spellings {
		t.Errorf("only %d values could be compared", compared)
	}
}

// TestScannersReadWhatIsGenerated converts many odd values, and gives them to the
// real scanners. Each silently drops a file that it cannot parse.
func TestScannersReadWhatIsGenerated(t *testing.T) {
	s, files := speller{rand.New(rand.NewPCG(1, uint64(*spellings)))}, map[string][]byte{}
	for i := range *spellings {
		var members []string
		for j := range 8 {
			members = append(members, fmt.Sprintf(`"l%d_%d": %s`, i, j, s.validValue()))
		}
		files[fmt.Sprint("f", i, ".tf.json")] = []byte(`{"locals": {` + strings.Join(members, ",\n") + "}}")
	}
	view, diags := hclmerge.Merge(files, hclmerge.Options{Native: true})
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	dir := t.TempDir()
	must(t, os.CopyFS(dir, mapFS(view)))

	for program, c := range map[string]struct {
		args          []string
		read, dropped string // what it prints if it has run, and beside the name of a file that it drops
	}{
		"checkov": {[]string{"--skip-download", "--framework=terraform", "-d", "."}, "By Prisma Cloud", "Error parsing file"},
		"trivy":   {[]string{"config", "--cache-backend=memory", "."}, "Detected config files", "Error parsing file"},
		"tflint":  {[]string{"--only=terraform_comment_syntax", "--format=json"}, `"errors":\[\]`, `"filename"`},
	} {
		t.Run(program, func(t *testing.T) {
			need(t, program, "tls")
			cmd := exec.Command(program, c.args...)
			cmd.Dir = dir
			out, err := cmd.CombinedOutput()
			if err != nil || !regexp.MustCompile(c.read).Match(out) {
				t.Errorf("%v: %s", err, out[max(len(out)-3000, 0):])
			}
			for _, m := range regexp.MustCompile(c.dropped+`.*?(f\d+\.tf\.json\.tf)`).FindAllSubmatch(out, 5) {
				t.Errorf("it drops this file:\n%s", view[string(m[1])])
			}
		})
	}
}
