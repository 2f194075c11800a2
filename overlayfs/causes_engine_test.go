package overlayfs_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

var causeSeeds = flag.Int("cause-seeds", 1, "how many modules TestNoCauseIsMissed generates")

// A sketch is a generated module, in the directory ".", with two that it calls.
type sketch struct {
	random    *rand.Rand
	arguments []*sketchArgument
	inJSON    map[string]bool // by file
}

// A sketchArgument has a value in its base, in an override, or in both. Each value
// holds the word SALT, where writing the sketch puts a word of its own.
type sketchArgument struct {
	dir            string
	header         []string
	name           string
	base, override string
	isLiteral      bool // in JSON it is no template
}

// address returns that of the change which its override makes.
func (a *sketchArgument) address() string {
	words := append(slices.Clone(a.header), a.name)
	switch words[0] {
	case "resource":
		words = words[1:]
	case "locals":
		words[0] = "local"
	case "variable":
		words[0] = "var"
	}
	return strings.Join(words, ".")
}

func drawSketch(seed int) *sketch {
	s := &sketch{random: rand.New(rand.NewPCG(uint64(seed), 0)), inJSON: map[string]bool{}}
	s.drawDirectory(".", "child")
	s.drawDirectory("child", "leaf")
	s.drawDirectory("child/leaf", "")
	return s
}

// add adds an argument, and an override of one in three. Draw gives each value.
func (s *sketch) add(dir string, header []string, name string, draw func() string) *sketchArgument {
	a := &sketchArgument{dir: dir, header: header, name: name, base: draw()}
	if s.random.IntN(3) == 0 {
		a.override = draw()
	}
	s.arguments = append(s.arguments, a)
	return a
}

// drawDirectory draws blocks that refer only to earlier ones, so that they have no cycle.
func (s *sketch) drawDirectory(dir, callee string) {
	for _, file := range []string{"main.tf", "override.tf"} {
		s.inJSON[path.Join(dir, file)] = s.random.IntN(3) == 0
	}
	var known []string
	for _, name := range []string{"a", "b"} {
		s.add(dir, []string{"variable", name}, "default", func() string { return `"SALT"` }).isLiteral = true
		known = append(known, "var."+name)
	}
	value := func() string { return s.drawValue(known) }
	for i := range 8 {
		name := fmt.Sprint("n", i)
		switch {
		case i%3 == 0:
			s.add(dir, []string{"locals"}, name, value)
			known = append(known, "local."+name)
		case i%3 == 2 && callee != "":
			header := []string{"module", name}
			s.arguments = append(s.arguments, &sketchArgument{dir: dir, header: header, name: "source", base: `"./` + callee + `"`, isLiteral: true})
			key := s.drawInstances(dir, header, known, "a", "b")
			known = append(known, "module."+name+key+".x", "module."+name+key+".y", "module."+name)
		default:
			key, address := s.drawInstances(dir, []string{"resource", "terraform_data", name}, known, "input", "triggers_replace"), "terraform_data."+name
			known = append(known, address+key+".input", address+key+".triggers_replace")
			if key == "[0]" {
				known = append(known, address+"[*].input", "length("+address+"[*].id)", address+"[length("+address+") - 1].input")
			}
		}
	}
	s.add(dir, []string{"output", "x"}, "value", value)
	s.add(dir, []string{"output", "y"}, "value", value)
}

// drawInstances draws the arguments of a block, which may repeat, and returns the key
// of an instance that it always has.
func (s *sketch) drawInstances(dir string, header, known []string, names ...string) (key string) {
	outer := known
	switch s.random.IntN(4) {
	case 0:
		s.add(dir, header, "count", func() string { return "1 + parseint(substr(" + s.drawValue(outer) + ", 0, 1), 16) % 2" })
		key, known = "[0]", append(slices.Clip(known), "count.index")
	case 1:
		s.add(dir, header, "for_each", func() string { return "{ k = " + s.drawValue(outer) + " }" })
		key, known = `["k"]`, append(slices.Clip(known), "each.value")
	}
	for _, name := range names {
		a := s.add(dir, header, name, func() string { return s.drawValue(known) })
		if header[0] == "module" && s.random.IntN(3) == 0 {
			a.base = "" // Unless an override sets it, it has its default.
		}
	}
	return key
}

// drawValue returns a string that depends on up to two of the known references.
func (s *sketch) drawValue(known []string) string {
	parts := []string{`"SALT"`}
	for range s.random.IntN(3) {
		forms := []string{"%s", "[for local in [%s] : local]", `"<${jsonencode(%s)}>"`, "{ (jsonencode(%s)) = 1 }"}
		parts = append(parts, fmt.Sprintf(forms[s.random.IntN(len(forms))], known[s.random.IntN(len(known))]))
	}
	return "md5(jsonencode([" + strings.Join(parts, ", ") + "]))"
}

// write returns the files, in which the override of one argument has another value.
func (s *sketch) write(altered *sketchArgument) map[string][]byte {
	blocks := map[string]map[string]map[string]string{} // by file, header and name
	put := func(file string, a *sketchArgument, value string) {
		file = path.Join(a.dir, file)
		if s.inJSON[file] && a.isLiteral {
			value = strings.Trim(value, `"`)
		} else if s.inJSON[file] {
			value = "${" + value + "}"
		}
		header := strings.Join(a.header, " ")
		if blocks[file] == nil {
			blocks[file] = map[string]map[string]string{}
		}
		if blocks[file][header] == nil {
			blocks[file][header] = map[string]string{}
		}
		blocks[file][header][a.name] = value
	}
	for i, a := range s.arguments {
		if a.base != "" {
			put("main.tf", a, strings.ReplaceAll(a.base, "SALT", baseSalt(i)))
		}
		if a.override != "" {
			put("override.tf", a, strings.ReplaceAll(a.override, "SALT", fmt.Sprint("override", i, a == altered)))
		}
	}
	files := map[string][]byte{}
	for file, byHeader := range blocks {
		if s.inJSON[file] {
			files[file+".json"] = jsonOfBlocks(byHeader)
		} else {
			files[file] = nativeOfBlocks(byHeader)
		}
	}
	return files
}

func baseSalt(i int) string { return fmt.Sprint("base", i, "end") }

func nativeOfBlocks(byHeader map[string]map[string]string) (text []byte) {
	for _, header := range slices.Sorted(maps.Keys(byHeader)) {
		text = fmt.Appendln(text, header, "{")
		for _, name := range slices.Sorted(maps.Keys(byHeader[header])) {
			text = fmt.Appendln(text, name, "=", byHeader[header][name])
		}
		text = fmt.Appendln(text, "}")
	}
	return text
}

func jsonOfBlocks(byHeader map[string]map[string]string) []byte {
	var blocks []string
	for _, header := range slices.Sorted(maps.Keys(byHeader)) {
		words := strings.Fields(header)
		body, _ := json.MarshalIndent(byHeader[header], "", "  ")
		blocks = append(blocks, `"`+strings.Join(words, `": {"`)+`": `+string(body)+strings.Repeat("}", len(words)-1))
	}
	return []byte("{\n" + strings.Join(blocks, ",\n") + "\n}")
}

// planned holds the values of arguments: by the directory, resource and name of each,
// and then by the address of each instance.
type planned map[[3]string]map[string]string

// planVariants has the engine plan some variants of a sketch at once, as the modules
// of one root.
func planVariants(t *testing.T, variants []map[string][]byte) []planned {
	t.Helper()
	root, plans := map[string][]byte{}, make([]planned, len(variants))
	for i, files := range variants {
		root["main.tf"], plans[i] = fmt.Appendf(root["main.tf"], "module v%d { source = \"./v%[1]d\" }\n", i), planned{}
		for name, text := range files {
			root[fmt.Sprint("v", i, "/", name)] = text
		}
	}
	all, err := plan(t, "terraform", mapFS(root))
	must(t, err)
	for key, quoted := range all {
		resource, isAddress := strings.CutSuffix(key, "/address")
		if !isAddress || !strings.HasPrefix(key, "/resource_changes/") {
			continue
		}
		var variant int
		var address string
		_, err := fmt.Sscanf(quoted, `"module.v%d.%s`, &variant, &address)
		must(t, err)
		dir := []string{".", "child", "child/leaf"}[strings.Count(address, "module.")]
		for _, name := range []string{"input", "triggers_replace"} {
			at := [3]string{dir, strings.Trim(all[resource+"/name"], `"`), name}
			if plans[variant][at] == nil {
				plans[variant][at] = map[string]string{}
			}
			plans[variant][at][address] = all[resource+"/change/after/"+name]
		}
	}
	return plans
}

// TestNoCauseIsMissed alters each override of a generated module in turn. Each argument
// whose planned value then differs must have that override among its causes. With -v it
// prints how many causes were spare: named for an argument that did not differ.
func TestNoCauseIsMissed(t *testing.T) {
	need(t, "terraform", "tls")
	t.Parallel()
	needed, spare, unnamed := 0, 0, 0
	for seed := range *causeSeeds {
		s := drawSketch(seed)
		altered := slices.DeleteFunc(slices.Clone(s.arguments), func(a *sketchArgument) bool { return a.override == "" })
		variants := []map[string][]byte{s.write(nil)}
		for _, a := range altered {
			variants = append(variants, s.write(a))
		}
		plans := planVariants(t, variants)
		view := overlayfs.New(mapFS(variants[0]))
		must(t, view.Validate("."))
		for i, a := range s.arguments {
			at := [3]string{a.dir, a.header[len(a.header)-1], a.name}
			if plans[0][at] == nil {
				continue
			}
			file := path.Join(a.dir, "main.tf")
			if s.inJSON[file] {
				file += ".json"
			}
			causes := view.Causes(".", linesWith(t, file, variants[0][file], baseSalt(i)))
			for j, override := range altered {
				isNamed := slices.ContainsFunc(causes, func(c hclmerge.Change) bool { return c.Dir == override.dir && c.Address == override.address() })
				switch differs := !maps.Equal(plans[0][at], plans[j+1][at]); {
				case differs && !isNamed:
					t.Errorf("seed %d: %s in %s is missed as a cause of %s in %s", seed, override.address(), override.dir, a.address(), a.dir)
				case differs:
					needed++
				case isNamed:
					spare++
				default:
					unnamed++
				}
			}
		}
	}
	t.Logf("%d causes were needed, %d were spare, and %d overrides were rightly not named", needed, spare, unnamed)
	if needed == 0 || unnamed < spare {
		t.Error("the modules test nothing, or nearly everything is named")
	}
}
