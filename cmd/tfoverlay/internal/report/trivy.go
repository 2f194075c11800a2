package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
)

// trivyLists are the lists of a result whose findings have lines.
var trivyLists = []string{"Misconfigurations", "Secrets"}

// mapTrivy maps Trivy's JSON, which has a result for each file. It also moves each finding
// to the result for the file of its origin.
func mapTrivy(m *Mapper, root *node) {
	type key struct{ target, class, kind string }
	keyOf := func(result *node, target string) key {
		return key{target, result.get("Class").text(), result.get("Type").text()}
	}
	type move struct {
		finding, from *node
		list, target  string
	}
	var moves []move
	results, byKey := root.get("Results").elements(), map[key]*node{}
	for _, result := range results {
		if tool.IsMadeUp(result.get("Type").text()) {
			continue
		}
		file := locate.Reported{Path: result.get("Target").text(), Base: root.get("ArtifactName").text(), From: tool.FromScan}
		own, _ := m.Locate(file)
		result.get("Target").setText(own.Path)
		byKey[keyOf(result, own.Path)] = cmp.Or(byKey[keyOf(result, own.Path)], result)
		for _, list := range trivyLists {
			result.get(list).replaceEach(func(finding *node) []*node {
				target := moveTrivyFinding(m, finding, file)
				if target == "" || target == own.Path && byKey[keyOf(result, target)] == result {
					return []*node{finding}
				}
				moves = append(moves, move{finding.pack(), result, list, target})
				return nil
			})
		}
	}
	left := map[*node]bool{}
	for _, mv := range moves {
		to := byKey[keyOf(mv.from, mv.target)]
		if to == nil {
			to = emptyTrivyResult(mv.from, mv.target)
			results, byKey[keyOf(mv.from, mv.target)] = append(results, to), to
		}
		to.push(mv.list, mv.finding)
		counter := map[string]string{"FAIL": "Failures", "PASS": "Successes"}[mv.finding.clone().get("Status").text()]
		for result, change := range map[*node]int{mv.from: -1, to: +1} {
			count := result.get("MisconfSummary", counter)
			count.setNumber(count.number() + change)
		}
		left[mv.from] = true
	}
	root.get("Results").setElements(slices.DeleteFunc(results, func(result *node) bool {
		hasFindings := func(list string) bool { return !result.get(list).isEmpty() }
		return left[result] && !slices.ContainsFunc(trivyLists, hasFindings) && result.get("MisconfSummary", "Successes").number() == 0
	}))
}

// emptyTrivyResult returns a result like another, but for a new target and with no findings.
func emptyTrivyResult(like *node, target string) *node {
	result := &node{raw: like.raw, members: slices.Clone(like.members), closing: like.closing}
	result.remove(trivyLists...)
	result.pack().get("Target").setText(target)
	result.get("MisconfSummary", "Successes").setNumber(0)
	result.get("MisconfSummary", "Failures").setNumber(0)
	return result
}

// moveTrivyFinding maps the lines of a finding in a file. It returns the path of its origin,
// or "" if it has none.
func moveTrivyFinding(m *Mapper, finding *node, file locate.Reported) string {
	cause := cmp.Or(finding.get("CauseMetadata"), finding)
	var caller hcl.Range
	for _, o := range cause.get("Occurrences").elements() {
		at, ok := m.moveLines(o.get("Filename"), o.get("Location", "StartLine"), o.get("Location", "EndLine"), file)
		if ok && strings.HasPrefix(o.get("Resource").text(), "module.") {
			caller = at.Range
		}
	}
	if offset := finding.get("Offset"); offset.number() > 0 { // A secret has one.
		at := file
		at.Start = hcl.Pos{Byte: offset.number()}
		at.End = at.Start
		origin, _ := m.Locate(at)
		offset.setNumber(origin.Start.Byte)
	}
	origin, ok := m.moveLines(encode(file.Path), cause.get("StartLine"), cause.get("EndLine"), file)
	if !ok {
		return ""
	}
	for _, line := range cause.get("Code", "Lines").elements() {
		number, remark := m.moveExcerptLine(file, line.get("Number").number(), origin)
		line.get("Number").setNumber(number)
		if remark != "" {
			line.put("Annotation", encode(remark))
		}
	}
	if finding.get("Status").text() != "PASS" {
		origin.Caller = caller
		m.noteFinding(origin)
	}
	return origin.Path
}
