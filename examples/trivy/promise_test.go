//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A tree is some generated stacks, each in a directory whose name starts with s and its number.
type tree struct {
	files, links map[string]string
	// deployed has, for each stack, the name and line of its hole. The name is without its directory.
	deployed map[string]string
}

func jsonVolume(encrypted string) string {
	return "{\"resource\": {\"aws_ebs_volume\": {\"v\": {\n\"encrypted\": " + encrypted + "\n}}}}\n"
}

// addStack adds a stack that deploys one hole, beside some of the things that have hidden one.
func (tr *tree) addStack(r *rand.Rand, stack string) {
	pick := func(texts ...string) string { return texts[r.IntN(len(texts))] }
	dir := pick("", "", "deep/er/", ".hidden/") + stack
	up := strings.Repeat("../", strings.Count(dir, "/")+1)
	home := dir
	if r.IntN(2) == 0 { // The volume is in a module.
		home = pick("modules/", ".store/") + stack
		source := up + home
		switch r.IntN(3) {
		case 0:
			tr.links[dir+"/disk"] = source
			source = "./disk"
		case 1:
			tr.links[stack+"-all"] = path.Dir(home)
			source = up + stack + "-all/" + stack
		}
		tr.files[dir+"/call.tf"] = fmt.Sprintf("module \"m\" {\n  source = %q\n}\n", source)
	}
	write := func(stem, encrypted string) (name string) {
		name, text := stem+".tf", volume(encrypted)
		if r.IntN(3) == 0 {
			name, text = stem+".tf.json", jsonVolume(encrypted)
		}
		if r.IntN(4) == 0 {
			tr.links[home+"/"+name] = stem + ".txt"
			tr.files[home+"/"+stem+".txt"] = text
		} else {
			tr.files[home+"/"+name] = text
		}
		return name
	}
	if r.IntN(4) == 0 {
		tr.deployed[stack] = write("main", "false") + ":2"
	} else {
		write("main", "true")
		tr.deployed[stack] = write("override", "false") + ":2"
	}
	switch trouble := pick(dir, home) + "/"; r.IntN(9) {
	case 0:
		tr.links[trouble+".#main.tf"] = "someone@host.1234"
	case 1:
		tr.links[trouble+"latest.log"] = "nowhere"
	case 2:
		tr.links[trouble+"gone.tf"] = "nowhere"
	case 3:
		tr.links[trouble+"loop"] = "loop"
	case 4:
		tr.links[trouble+"up"] = ".."
	case 5:
		tr.files[trouble+"z_override.tf"] = "{"
	case 6:
		if text, ok := tr.files[home+"/main.tf"]; ok {
			tr.files[home+"/main.tf"] = "#trivy:ignore:AWS-0026\n" + text
		}
	}
}

var stackName = regexp.MustCompile(`\bs\d+\b`)

func TestTheRecipeFindsWhatTrivyDoesOnDisk(t *testing.T) {
	const stacks = 120
	r := rand.New(rand.NewPCG(1, 0))
	tr := tree{map[string]string{}, map[string]string{}, map[string]string{}}
	for i := range stacks {
		tr.addStack(r, fmt.Sprint("s", i))
	}
	dir := write(t, tr.files)
	for name, target := range tr.links {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	onDisk, err := scanner().ScanFS(t.Context(), os.DirFS(dir), ".")
	if err != nil {
		t.Fatal(err)
	}
	findings, err := Scan(t.Context(), scanner(), os.DirFS(dir))
	failed := stackName.FindAllString(fmt.Sprint(err), -1)
	isFound := map[string]bool{}
	for _, f := range findings {
		isFound[fmt.Sprintf("%s %s:%d", f.Rule().ID, f.At.Filename, f.At.Start.Line)] = true
	}
	counts := map[string]int{}
	for _, result := range onDisk.GetFailed() {
		at := fmt.Sprintf("%s:%d", result.Range().GetFilename(), result.Range().GetStartLine())
		stack := stackName.FindString(at)
		switch {
		case result.Rule().ID != "AWS-0026" || path.Base(at) != tr.deployed[stack]:
		case isFound["AWS-0026 "+at]:
			counts["found"]++
		case slices.Contains(failed, stack):
			counts["failed"]++
		default:
			t.Errorf("the hole at %s is lost", at)
		}
	}
	t.Log(counts)
	if counts["found"] < stacks/2 || counts["failed"] == 0 {
		t.Error("too few stacks test the promise")
	}
}
