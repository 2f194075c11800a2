package hclmerge_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

var repeat = strings.Repeat

func nest(opener, core, closer string, n int) string {
	return repeat(opener, n) + core + repeat(closer, n)
}

func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

var withoutSpaces = strings.NewReplacer(" ", "", "\n", "").Replace

// A hostile value overflows hcl's stack, or keeps it busy for minutes.
type hostile struct {
	name, native string
	json         string // if empty, the native text within "${}"
	limit        string // words of the diagnostic
}

// eachPlacement merges a value as an override and as a base, in both syntaxes.
func eachPlacement(t *testing.T, h hostile, block, argument, other string, code hclmerge.Code) {
	t.Helper()
	if h.json == "" {
		h.json = quoteJSON("${" + h.native + "}")
	}
	labels := strings.Fields(block)
	native := fmt.Sprintf("%s {\n  %s = %s\n}\n", block, argument, h.native)
	json := `{"` + strings.Join(labels, `": {"`) + `": {"` + argument + `": ` + h.json + repeat("}", len(labels)+1)
	tame := fmt.Sprintf("%s {\n  %s\n}\n", block, other)
	for name, text := range map[string]string{"override.tf": native, "override.tf.json": json, "main.tf": native, "main.tf.json": json} {
		if strings.HasSuffix(name, ".json") && h.json == "-" {
			continue
		}
		t.Run(h.name+"/"+name, func(t *testing.T) {
			files := map[string][]byte{"main.tf": []byte(tame), "override.tf": []byte(tame)}
			delete(files, strings.TrimSuffix(name, ".json"))
			files[name] = []byte(text)
			view, diags := hclmerge.Merge(files, hclmerge.Options{})
			if name == "main.tf.json" && code == "limit" {
				wantUnconverted(t, text, h.limit)
			}
			if !slices.ContainsFunc(diags, func(d *hcl.Diagnostic) bool {
				return hclmerge.CodeOf(d) == code && d.Subject.Filename == name && strings.Contains(d.Detail, h.limit)
			}) {
				t.Errorf("want %s naming %q, got %.1000v", code, h.limit, diags.Errs())
			}
			// It is in view as it was written, or in the other syntax.
			for _, text := range view {
				if bare := withoutSpaces(string(text)); strings.Contains(bare, withoutSpaces(h.native)) || h.json != "-" && strings.Contains(bare, withoutSpaces(h.json)) {
					return
				}
			}
			t.Error("the text has vanished")
		})
	}
}

// wantUnconverted checks that the native view leaves a JSON primary as it is.
func wantUnconverted(t *testing.T, text, limit string) {
	t.Helper()
	view, diags := hclmerge.Merge(map[string][]byte{"main.tf.json": []byte(text)}, hclmerge.Options{Native: true})
	if string(view["main.tf.json"]) != text || len(diags) != 1 || hclmerge.CodeOf(diags[0]) != "limit" || !strings.Contains(diags[0].Detail, limit) {
		t.Errorf("in the native view, want the limit of %s, got %.1000v", limit, diags.Errs())
	}
}

func TestHugeStackIsConverted(t *testing.T) {
	const resources = 20_000
	script := quoteJSON(repeat("echo ${var.a}\n", 60))
	var members []string
	for i := range resources {
		members = append(members, fmt.Sprintf(`"r%d": {"user_data": %s}`, i, script))
	}
	stack := `{"resource": {"aws_instance": {` + strings.Join(members, ",") + "}}}"
	view, diags := hclmerge.Merge(map[string][]byte{"cdk.tf.json": []byte(stack)}, hclmerge.Options{Native: true})
	if n := strings.Count(string(view["cdk.tf.json.tf"]), "user_data = "+script); n != resources || len(diags) > 0 {
		t.Errorf("got %d resources, %v", n, diags)
	}
}

func TestPastALimit(t *testing.T) {
	const levels, operators, pieces, digits = "256 levels", "10000 operators", "10000 pieces", "1000 characters"
	for _, h := range []hostile{
		{"brackets", nest("[", "", "]", 60_000), nest("[", "", "]", 300_000), levels},
		{"parentheses", nest("(", "1", ")", 100_000), `"${` + nest(`\u0028`, "1", ")", 100_000) + `}"`, levels},
		{"interpolations", nest(`"${`, "1", `}"`, 100_000), "", levels},
		{"directives", `"` + repeat("%{if a}", 500_000) + `"`, "", levels},
		{"not", repeat("!", 300_000) + "true", "", operators},
		{"minus", repeat("-", 1_000_000) + "1", "", operators},
		{"splats", "a" + repeat("[*]", 500_000), "", operators},
		{"conditionals", repeat("a?b:", 1_000_000) + "c", "", operators},
		{"sums", repeat("1+", 1_500_000) + "1", "", operators},
		{"chains within chains", nest(repeat("!", 9000)+"(", "a", ")", 200), "", operators},
		{"heredoc", "<<E\n" + repeat("line\n", 40_000) + "E", quoteJSON(repeat("line\n", 40_000)), pieces},
		{"signs", `"` + repeat("$a", 20_000) + `"`, `"` + repeat("$a", 20_000) + `"`, pieces},
		{"many long templates", "[" + repeat(`"`+repeat("$", 9999)+`",`, 300) + "]", "[" + repeat(`"`+repeat("$", 9999)+`",`, 300) + "0]", pieces},
		{"digits", repeat("1", 3_000_000), repeat("1", 3_000_000), digits},
		{"exponent", `"x${1e10000000}"`, "1e10000000", digits},
		{"flat list", "[" + repeat("1,", 4<<20) + "]", "[" + repeat("1,", 4<<20) + "1]", "4 MiB"},
	} {
		eachPlacement(t, h, "resource r a", "x", "y = 1", "limit")
	}
	deepType := nest("list(", "any", ")", 100_000)
	eachPlacement(t, hostile{"type", deepType, quoteJSON(deepType), levels}, "variable v", "type", "default = []", "limit")
}

func TestPastTheBudget(t *testing.T) {
	const budget, digits = "limit on evaluation", "1000 characters"
	wide := "[" + repeat(`"1",`, 20_000) + "1]"
	for _, h := range []hostile{
		{"loops", nest("[for a in [0,1,2,3,4,5,6,7,8,9] : ", "1", "]", 8), "-", budget},
		{"doubling", nest("[for a in ", "[1]", " : [a, a, a, a]]", 20), "-", budget},
		{"wide", wide, wide, budget},
		{"long", `"` + repeat("x", 2<<20) + `"`, `"` + repeat("x", 2<<20) + `"`, budget},
		{"string to number", `["1e100000000"]`, `["1e100000000"]`, digits},
		{"string in a sum", `["x${"1e${100000000}" + 0}"]`, "-", digits},
		{"product", "[" + repeat("1e1000 * ", 10) + "1]", "-", digits},
	} {
		eachPlacement(t, h, "variable v", "default", "type = set(number)", "over-budget")
	}
	optional := `object({ a = optional(set(number), ["1e100000000"]) })`
	eachPlacement(t, hostile{"optional", optional, quoteJSON(optional), digits}, "variable v", "type", "default = {}", "over-budget")

	growing := nest("list(object({ a = optional(", "any", ", [{}, {}, {}, {}, {}, {}, {}, {}, {}]) }))", 12)
	_, diags := hclmerge.Merge(map[string][]byte{
		"main.tf": []byte("variable v { type = " + growing + " }"), "override.tf": []byte("variable v { default = [{}] }"),
	}, hclmerge.Options{})
	if len(diags) != 1 || !strings.Contains(diags[0].Detail, budget) {
		t.Errorf("optional values that multiply: got %v", diags)
	}
}

func TestOnlyTargetedBlocksAreMeasured(t *testing.T) {
	heavy := "resource r heavy {\n  x = <<E\n" + repeat("line\n", 1_000_000) + "E\n}\n"
	view, diags := hclmerge.Merge(map[string][]byte{
		"main.tf":     []byte(heavy + "locals {\n  a = 1\n}\n"),
		"override.tf": []byte("locals { a = 2 }"),
	}, hclmerge.Options{})
	if got := strings.TrimPrefix(string(view["main.tf"]), heavy); len(diags) > 0 || got != "locals {\n  a = 2\n}\n" {
		t.Errorf("got %.100q, %v", got, diags)
	}
}

func TestHugeContainersAndManyBases(t *testing.T) {
	for limit, files := range map[string]map[string][]byte{
		"4 MiB": {"main.tf": []byte("locals {\n" + repeat("a=1\n", 4<<20) + "}"), "override.tf": []byte("locals { a = 2 }")},
		"2 MiB": {
			"main.tf":     []byte(repeat("resource r a {}\n", 20_000)),
			"override.tf": []byte(`resource r a { x = "` + repeat("x", 200_000) + `" }`),
		},
	} {
		if _, diags := hclmerge.Merge(files, hclmerge.Options{}); len(diags) != 2 || !strings.Contains(diags[0].Detail, limit) {
			t.Errorf("want the limit of %s, got %v", limit, diags)
		}
	}
}

// TestHugeWork has inputs that are within the limits on size, and whose work or
// output is not. Each must end, under the cap on memory that CI sets.
func TestHugeWork(t *testing.T) {
	numbered := func(format string, n int) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	setType, setValue := "string", `"x"`
	for range 7 {
		setType = "set(object({ n = number, inner = " + setType + " }))"
		setValue = "[" + numbered("{ n = %d, inner = "+setValue+" },", 3) + "]"
	}
	deep := repeat(" ", 100_000)
	wide := "resource r a {\n" + numbered("a%d = 1\n", 20_000) + "}\n"
	everywhere := func(name, text, override string) map[string]string {
		files := map[string]string{"override.tf": override}
		for i := range 1000 {
			files[fmt.Sprintf(name, i)] = strings.ReplaceAll(text, "@", fmt.Sprint(i))
		}
		return files
	}
	for name, c := range map[string]struct {
		files map[string]string
		want  hclmerge.Code // or "" if it must merge
	}{
		"nested sets": {map[string]string{
			"main.tf": "variable v {\n  type = " + setType + "\n  default = " + setValue + "\n}\n", "override.tf": "variable v { nullable = false }",
		}, "over-budget"},
		"an indented base":      {map[string]string{"main.tf": "resource r a {\n" + deep + "x = 1\n}\n", "override.tf": wide}, "limit"},
		"an indented JSON base": {map[string]string{"main.tf.json": "{\"resource\": {\"r\": {\"a\": {\n" + deep + "\"x\": 1}}}}", "override.tf": wide}, "limit"},
		"many indented bases": {
			everywhere("f%d.tf", "resource r a@ {\n"+deep[:50_000]+"x = 1\n}\n", numbered("resource r a%d {\n"+numbered("a%d=1\n", 50)+"}\n", 1000)), "limit",
		},
		"one base in many files":   {everywhere("f%d.tf", "resource r a {}", `resource r a { x = "`+repeat("x", 4<<20-100)+`" }`), "limit"},
		"many escapes":             {map[string]string{"main.tf": "resource r a {}", "override.tf": numbered("resource r a {\n  _ { count = %d }\n}\n", 30_000)}, ""},
		"many escapes on many":     {map[string]string{"main.tf": "resource r a {\n" + repeat("_ {}\n", 30_000) + "}", "override.tf": numbered("resource r a { x = %d }\n", 30_000)}, "limit"},
		"many bases and overrides": {map[string]string{"main.tf": repeat("resource r a {}\n", 5000), "override.tf": numbered("resource r a { x = %d }\n", 5000)}, "limit"},
		"many blocks and overrides": {map[string]string{
			"main.tf": "resource r a {\n" + repeat("b {}\n", 100_000) + "}", "override.tf": repeat("resource r a {\n  b {}\n}\n", 30_000),
		}, "limit"},
		"many lifecycles": {map[string]string{
			"main.tf": "resource r a {\n" + repeat("lifecycle {}\n", 20_000) + "}", "override.tf": repeat("resource r a {\n  lifecycle {}\n}\n", 20_000),
		}, "limit"},
		"many additions": {map[string]string{"main.tf": "variable v {}", "override.tf": repeat("variable v {\n  validation {}\n}\n", 100_000)}, "limit"},
		"many lifecycle overrides": {map[string]string{
			"main.tf": "resource r a {\n  lifecycle {\n" + repeat("# a comment\n", 200_000) + "  }\n}", "override.tf": repeat("resource r a {\n  lifecycle { x = 1 }\n}\n", 30_000),
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string][]byte{}
			for name, text := range c.files {
				files[name] = []byte(text)
			}
			_, diags := hclmerge.Merge(files, hclmerge.Options{})
			if found := slices.ContainsFunc(diags, func(d *hcl.Diagnostic) bool { return hclmerge.CodeOf(d) == c.want }); !found && (c.want != "" || len(diags) > 0) {
				t.Errorf("want %q, got %.500v", c.want, diags)
			}
		})
	}
}

func TestHugePrimary(t *testing.T) {
	huge := []byte("locals { a = 1 }\n" + repeat("\n", 64<<20))
	view, diags := hclmerge.Merge(map[string][]byte{"a.tf": huge, "b.tf": nil, "override.tf": []byte("locals { a = 2 }")}, hclmerge.Options{})
	if len(view["a.tf"]) != len(huge) || string(view["b.tf"]) != "locals {\n  a = 2\n}\n" || len(diags) != 2 || !strings.Contains(diags[0].Detail, "64 MiB") {
		t.Errorf("got %q, %v", view["b.tf"], diags.Errs())
	}
}
