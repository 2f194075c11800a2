//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/need"
)

// A stack is what a generated module means: for each of its volumes, whether it is encrypted.
type stack []bool

// spell returns the files of a stack, in a layout that is drawn anew each time.
func (s stack) spell(r *rand.Rand) map[string]string {
	pick := func(texts ...string) string { return texts[r.IntN(len(texts))] }
	files := map[string]string{}
	var overridesInJSON []string
	for _, i := range r.Perm(len(s)) {
		header, primary := fmt.Sprintf(`"aws_ebs_volume" "v%d"`, i), pick("main.tf", "disks.tf", "z.tf")
		value := fmt.Sprint(s[i])
		add := func(file, text string) { files[file] += pick("", "\n", "# A remark.\n", "\n\n/* Another. */\n") + text }
		switch r.IntN(6) {
		case 0:
			add(primary, resource(header, fmt.Sprintf("  encrypted = %t\n", !s[i])))
			add(pick("override.tf", "a_override.tf"), resource(header, "  encrypted = "+value+"\n"))
		case 1:
			add(primary, resource(header, "  size = 1\n"))
			overridesInJSON = append(overridesInJSON, fmt.Sprintf(`"v%d": {"encrypted": %s}`, i, value))
		case 2:
			add(primary, resource(header, fmt.Sprintf("  encrypted = local.e%d\n", i))+fmt.Sprintf("locals {\n  e%d = %t\n}\n", i, !s[i]))
			add("b_override.tf", fmt.Sprintf("locals {\n  e%d = %s\n}\n", i, value))
		case 3:
			files[fmt.Sprint("v", i, ".tf.json")] = fmt.Sprintf(`{"resource": {"aws_ebs_volume": {"v%d": {"encrypted": %s}}}}`, i, value)
		default:
			add(primary, resource(header, "  encrypted   =   "+pick(value, "("+value+")")+"\n  size = 2\n"))
		}
	}
	if overridesInJSON != nil {
		files["override.tf.json"] = `{"resource": {"aws_ebs_volume": {` + strings.Join(overridesInJSON, ", ") + "}}}"
	}
	return files
}

func (s stack) write(t *testing.T, r *rand.Rand, dir string) {
	t.Helper()
	must(t, os.RemoveAll(dir))
	must(t, os.Mkdir(dir, 0o777))
	for name, text := range s.spell(r) {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
}

// Every stack is spelled anew, and every third also has one volume opened.
func TestAReviewFindsJustTheHolesThatAChangeOpens(t *testing.T) {
	need.Program(t, "git")
	for scanner, args := range map[string]string{"trivy": "config --severity=HIGH .", "checkov": "--skip-download --framework=terraform -c CKV_AWS_3 -d ."} {
		t.Run(scanner, func(t *testing.T) {
			need.Program(t, scanner)
			t.Parallel()
			r, top := rand.New(rand.NewPCG(1, 0)), t.TempDir()
			stacks := make([]stack, 30)
			for i := range stacks {
				stacks[i] = stack{true, false, r.IntN(2) == 0, r.IntN(2) == 0}
				stacks[i].write(t, r, filepath.Join(top, fmt.Sprint("m", i)))
			}
			shell(t, top, "git init -q; git add -A; git commit -qm base")
			var want []string
			for i, s := range stacks {
				if v := r.IntN(len(s)); i%3 == 0 && s[v] {
					s[v], want = false, append(want, fmt.Sprintf("m%d aws_ebs_volume.v%d", i, v))
				}
				s.write(t, r, filepath.Join(top, fmt.Sprint("m", i)))
			}
			cmd := exec.Command("tfoverlay", append([]string{"review", "--base=HEAD", scanner}, strings.Fields(args)...)...)
			cmd.Dir, cmd.Env = top, append(os.Environ(), offline...)
			out, _ := cmd.Output()
			var got []string
			for _, found := range regexp.MustCompile(`(?m)^(m\d+)/.*\n  in ([\w.]+)`).FindAllStringSubmatch(string(out), -1) {
				got = append(got, found[1]+" "+found[2])
			}
			slices.Sort(got)
			slices.Sort(want)
			if diff := cmp.Diff(want, got); diff != "" || len(want) < 3 || cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), " 0 fixed") {
				t.Errorf("%v, and (-want +got):\n%s\n%s", cmd.ProcessState, diff, out)
			}
		})
	}
}
