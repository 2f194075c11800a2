package trivy

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// This file reads Trivy's log, which alone says what it has passed over.

var (
	parserError = regexp.MustCompile(`ERROR\t\[terraform parser\].* file_path="(.*?)"`)
	loadError   = regexp.MustCompile(`Failed to load module.*? loc="(.*?):(\d+)[-"]`)
	noInstance  = regexp.MustCompile(`(Failed to expand|Expanded) block.* block="(?:module\.\S+\.)?([^."]+\.[^."]+)" (value=|clones=0)`)
)

// unparsedIn returns the files that Trivy could not parse, in order.
func unparsedIn(log string) (paths []string) {
	for _, match := range parserError.FindAllStringSubmatch(log, -1) {
		paths = append(paths, match[1])
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// unloadedIn returns the module calls that Trivy could not follow.
func unloadedIn(log string) (calls []scanner.Unloaded) {
	for _, match := range loadError.FindAllStringSubmatch(log, -1) {
		line, _ := strconv.Atoi(match[2]) // A number out of range is on no line.
		calls = append(calls, scanner.Unloaded{Call: scanner.PlaceAt(match[1], line, line)})
	}
	return calls
}

// unexpandedIn returns the resources that have no instance: those whose for_each Trivy cannot evaluate,
// and those for which it works out none. Only the log of --debug has them.
func unexpandedIn(log string) (unknown, empty map[string]bool) {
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
