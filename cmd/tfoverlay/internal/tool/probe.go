package tool

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Probe returns the arguments that have Checkov only parse the files in a directory,
// and what to add to its environment. Its own report says what it dropped only in some formats, so
// we ask it apart from the user's scan.
func Probe(dir string) (args, env []string) {
	args = strings.Fields("--framework=terraform,terraform_json --check=NONE --evaluate-variables=false --skip-download --output=json --directory")
	return append(args, dir), []string{"BC_API_KEY=", "DOWNLOAD_EXTERNAL_MODULES=false"}
}

// Dropped returns the paths that the output of a probe lists as not parsed. It reports false if that
// is no report, or has no such list.
func Dropped(output []byte) (paths []string, ok bool) {
	paths = checkovUnparsed(string(output))
	return paths, gjson.ValidBytes(output) && !slices.Contains(paths, "")
}

// OnDisk returns the arguments that have Trivy scan the disk as it was told to, print its findings,
// and log each block that it cannot expand. Temp is a private directory.
func (inv *Invocation) OnDisk(temp string) (args, env []string, err error) {
	again := Read(inv.argv, inv.Dir)
	again.AskForFindings()
	again.force("true", "--debug")
	if len(again.uses("--scanners")) > 0 {
		again.force("misconfig", "--scanners")
	}
	argv, env, err := again.Rewrite(Twin{Temp: temp})
	return argv[1:], env, err
}

var noInstance = regexp.MustCompile(`(Failed to expand|Expanded) block.* block="(?:module\.\S+\.)?([^."]+\.[^."]+)" (value=|clones=0)`)

// Unexpanded returns the resources that the log of that scan has no instance of: those whose for_each
// Trivy cannot evaluate, and those for which it works out none.
func Unexpanded(log string) (unknown, empty map[string]bool) {
	unknown, empty = map[string]bool{}, map[string]bool{}
	for _, match := range noInstance.FindAllStringSubmatch(log, -1) {
		if match[1] == "Expanded" {
			empty[match[2]] = true
		} else {
			unknown[match[2]] = true
		}
	}
	return unknown, empty
}
