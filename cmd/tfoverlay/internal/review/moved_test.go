package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/need"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
)

// movedBlocks turns "a.x>a.y a.y>a.z" into two moved blocks.
func movedBlocks(moves string) (text string) {
	for _, m := range strings.Fields(moves) {
		from, to, _ := strings.Cut(m, ">")
		text += fmt.Sprintf("moved {\n  from = %s\n  to = %s\n}\n", from, to)
	}
	return text
}

// moverFor returns the mover for the two sides of a change. Each side is a root module, and one inner
// module that all its calls lead to.
func moverFor(before, now [2]string) mover {
	moduleAt := func(texts [2]string) func(address) *module {
		return func(calls address) *module {
			m := &module{byAddress: map[string]outline.Block{}}
			if len(calls) < len(texts) {
				m.add("main.tf", []byte(texts[len(calls)]))
			}
			return m
		}
	}
	return mover{moduleAt(before), moduleAt(now)}
}

func TestFollow(t *testing.T) {
	const base = `
		resource a taken {}
		resource a counted { count = 2 }
		resource a set { for_each = toset(["k", var.l]) }
		module app { for_each = { prod = 1, "k" = 2 } }
	`
	for _, c := range []struct{ root, inner, from, want string }{
		{root: "a.x>a.y", from: "a.x", want: "a.y"},
		{root: "a.x>a.y", from: `a.x["k"]`, want: `a.y["k"]`},
		{root: "a.x>a.y", from: "a.xx", want: "a.xx"},
		{root: "a.x>a.y", from: "module.m.a.x", want: "module.m.a.x"},
		{root: "a.y>a.z a.x>a.y", from: "a.x[1]", want: "a.z[1]"},
		{root: `a.x[0]>a.x["k"]`, from: "a.x[0]", want: `a.x["k"]`},
		{root: `a.x>a.x["k"]`, from: "a.x[1]", want: "a.x[1]"},
		{root: "a.x>a.y a.x[1]>a.z", from: "a.x[1]", want: "a.z"},
		{root: "data.a.x>data.a.y resource.a.x>a.y", from: "data.a.x", want: "data.a.y"},
		{root: "a.x>module.m[0].a.x", from: "a.x[2]", want: "module.m[0].a.x[2]"},
		{root: "module.m>module.n", inner: "a.x>a.y", from: `module.m["k"].a.x`, want: `module.n["k"].a.y`},
		{root: "module.m>module.n", from: "module.m", want: "module.n"},
		{root: "module.m>module.n module.m.a.x>a.x", from: "module.m.a.x", want: "a.x"},
		{root: "a.x>a.counted[2]", from: "a.x", want: "a.counted[2]"},
		{root: "a.x>a.taken[0]", from: "a.x", want: "a.taken[0]"},
		{root: `module.m>module.app["dev"]`, from: "module.m.a.x", want: `module.app["dev"].a.x`},

		// These move nothing.
		{root: "a.stays>a.y", from: "a.stays", want: "a.stays"},
		{root: "a.x[0]>a.taken", from: "a.x[0]", want: "a.x[0]"},
		{root: "a.x>a.counted[1]", from: "a.x", want: "a.x"},
		{root: `a.x>a.set["k"]`, from: "a.x", want: "a.x"},
		{root: `module.m>module.app["prod"] module.m>module.app["k"]`, from: "module.m.a.x", want: "module.m.a.x"},
		{root: "a.x>a.y a.y>a.x", from: "a.x", want: "a.x"},
		{root: "a.x>a.y a.y>a.z a.z>a.y", from: "a.x", want: "a.x"},
		{root: "a.x>a.x", from: "a.x", want: "a.x"},
		{root: "a.x>a.y a.x>a.z", from: "a.x", want: "a.x"},
		{root: "module.m>module.m.module.m", from: "module.m.a.x", want: "module.m.a.x"},
		{root: "a.x>a.taken", from: "a.x", want: "a.x"},
		{root: `a.x>module.m a.x>a.y.z a.x>a a.x>"a.y" a.x>a.y[0][1] a.x>a.y[1.5] a.x>a.y[null] a.x>a.y[var.k] a.x>`, from: "a.x", want: "a.x"},
		{root: "a.x>a.y", from: "a.x[no address", want: "a.x[no address"},
	} {
		now := [2]string{movedBlocks(c.root) + "resource a stays {}\n", movedBlocks(c.inner)}
		got := moverFor([2]string{base}, now).follow(parseAddress(c.from))
		if got.String() != c.want {
			t.Errorf("%s and %s take %s to %s, want %s", c.root, c.inner, c.from, got, c.want)
		}
	}
}

// A repetition is how a block is repeated, with the keys that this gives.
type repetition struct {
	argument string
	keys     []string
}

var repetitions = []repetition{{"", []string{""}}, {"count = 2", []string{"[0]", "[1]"}}, {`for_each = toset(["k", "l"])`, []string{`["k"]`, `["l"]`}}}

// A refactoring is a root module and the one that it calls, before and after a change.
type refactoring struct {
	before, after [2]string
}

// refactor changes some blocks of a module, each in one of the ways that people do.
func (x *refactoring) refactor(r *rand.Rand, module int, kind, body string, names ...string) {
	declare := func(name string, how repetition) string {
		header := map[string]string{"module": "module", "terraform_data": `resource "terraform_data"`}[kind]
		return fmt.Sprintf("%s %q {\n  %s\n  %s\n}\n", header, name, how.argument, body)
	}
	for _, name := range names {
		old, now := repetitions[r.IntN(3)], repetitions[r.IntN(3)]
		x.before[module] += declare(name, old)
		block, moves := kind+"."+name, ""
		switch r.IntN(6) {
		case 0: // Only its repetition may change.
		case 1:
			moves, name = block+">"+block+"2", name+"2"
		case 2:
			moves, name, now = block+"1>"+block+"2 "+block+">"+block+"1", name+"2", old
		case 3:
			if from, to := old.keys[r.IntN(len(old.keys))], now.keys[0]; old.argument != now.argument {
				moves = block + from + ">" + block + to
			}
		case 4:
			moves, name = block+old.keys[0]+">"+block+"2"+now.keys[len(now.keys)-1], name+"2"
		case 5:
			if module == 0 && kind != "module" {
				x.after[0] += movedBlocks(block + ">module.fixed." + block)
				x.after[1] += declare(name, old)
				continue
			}
		}
		x.after[module] += declare(name, now) + movedBlocks(moves)
	}
}

func newRefactoring(r *rand.Rand) *refactoring {
	const fixed = "module \"fixed\" {\n  source = \"./inner\"\n}\n"
	x := &refactoring{before: [2]string{fixed}, after: [2]string{fixed}}
	x.refactor(r, 0, "terraform_data", "", "a", "b", "c", "d")
	x.refactor(r, 0, "module", `source = "./inner"`, "m", "n")
	x.refactor(r, 1, "terraform_data", "", "x", "y", "z")
	return x
}

// terraform runs a command on a version of the modules, and returns its output.
func terraform(t *testing.T, dir string, modules [2]string, script string) []byte {
	t.Helper()
	cmd := exec.Command("sh", "-ec", `mkdir -p inner; printf %s "$0" > main.tf; printf %s "$1" > inner/main.tf; terraform get >&2; `+script, modules[0], modules[1])
	var stderr strings.Builder
	cmd.Dir = dir
	cmd.Stderr = &stderr
	cmd.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1", "TF_DATA_DIR="+filepath.Join(dir, "data"))
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %s\n%s\n%s", err, &stderr, modules[0], modules[1])
	}
	return out
}

func TestFindingsMoveAsObjectsDoInAPlan(t *testing.T) {
	need.Program(t, "sh")
	need.Program(t, "terraform")
	objects, moved := 0, 0
	for seed := range uint64(25) {
		x := newRefactoring(rand.New(rand.NewPCG(seed, 0)))
		dir := t.TempDir()
		state := terraform(t, dir, x.before, "terraform apply -auto-approve >&2; terraform state list")
		var plan struct {
			Changes []struct {
				Address  string
				Previous string `json:"previous_address"`
				Change   struct{ Actions []string }
			} `json:"resource_changes"`
		}
		if err := json.Unmarshal(terraform(t, dir, x.after, "terraform plan -out=plan >&2; terraform show -json plan"), &plan); err != nil {
			t.Fatal(err)
		}
		// Each object has a finding. It is old if the plan keeps the object, and new if the plan creates it.
		var before, now []Finding
		for _, old := range strings.Fields(string(state)) {
			f := inBlock("A", "r", "", old)
			f.moveTo(moverFor(x.before, x.after).follow(f.steps))
			before = append(before, f)
		}
		want := map[string]string{}
		for _, c := range plan.Changes {
			if c.Change.Actions[0] != "delete" {
				now = append(now, inBlock("A", "r", "", c.Address))
			}
			if c.Change.Actions[0] == "no-op" {
				want[c.Address] = cmp.Or(c.Previous, c.Address)
			}
		}
		got := map[string]string{}
		for _, p := range compare(before, now).same {
			got[p.now.Address] = p.before.Address
			if p.now.Address != p.before.Address {
				moved++
			}
		}
		objects += len(before)
		if diff := gocmp.Diff(want, got); diff != "" {
			t.Errorf("seed %d:\n%s\n%s\nprevious addresses (-terraform +ours):\n%s", seed, x.after[0], x.after[1], diff)
		}
	}
	t.Logf("Of %d objects, %d have moved.", objects, moved)
	if moved < objects/4 {
		t.Error("the generator moves too few")
	}
}
