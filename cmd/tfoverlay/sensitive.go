package main

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// holdsValue matches the addresses that may hold a sensitive value.
var holdsValue = regexp.MustCompile(`(?s)^(?:var\.(.*)\.(?:default|type)|output\.(.*)\.value)$`)

// secrets reports, for each change, whether it is of a variable or an output that
// any file marks as sensitive.
//
// A base's flag is in no change unless an override sets it. So this explains each
// directory once more, with an added override that sets the flag on them all.
func (e *explainer) secrets(changes []hclmerge.Change) []bool {
	const probe = "tfoverlay probe_override.tf.json"
	type blocks map[string]map[string]map[string]bool // by type and name
	flagOf := func(c hclmerge.Change) string { return c.Address[:strings.LastIndex(c.Address, ".")] + ".sensitive" }
	probes := map[string]blocks{}
	for _, c := range changes {
		if m := holdsValue.FindStringSubmatch(c.Address); m != nil {
			kind := "output"
			if strings.HasPrefix(c.Address, "var.") {
				kind = "variable"
			}
			if probes[c.Dir] == nil {
				probes[c.Dir] = blocks{}
			}
			if probes[c.Dir][kind] == nil {
				probes[c.Dir][kind] = map[string]map[string]bool{}
			}
			probes[c.Dir][kind][m[1]+m[2]] = map[string]bool{"sensitive": false}
		}
	}
	isPlain := map[[2]string]bool{} // by directory and flag; what is not found stays masked
	for dir, blocks := range probes {
		text, _ := json.Marshal(blocks) // Maps of strings always encode.
		unsure := false
		m := e.module(e.disk, dir, map[string][]byte{probe: text})
		for _, d := range m.Diagnostics() {
			unsure = unsure || hclmerge.CodeOf(d).LeavesUnmerged() // The base may be in a file that is broken.
		}
		for _, c := range m.Explain() {
			isPlain[[2]string{dir, c.Address}] = !unsure
			for _, r := range slices.Concat(c.Used, c.Unused) {
				if path.Base(r.Filename) != probe && strings.HasSuffix(c.Address, ".sensitive") && strings.Trim(e.valueAt(r), `"`) != "false" {
					isPlain[[2]string{dir, c.Address}] = false
				}
			}
		}
	}
	secret := make([]bool, len(changes))
	for i, c := range changes {
		secret[i] = holdsValue.MatchString(c.Address) && !isPlain[[2]string{c.Dir, flagOf(c)}]
	}
	return secret
}
