package report

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/tailscale/hujson"
)

// This file has the adapters for the JSON of Trivy, tflint, Checkov and GitLab.

// trivyLists are those of a result whose findings have lines.
var trivyLists = []string{"Misconfigurations", "Secrets"}

// mapTrivy also moves each finding to the result for the file of its origin.
func mapTrivy(m *Mapper, root node) {
	type key struct{ target, class, kind string }
	type finding struct {
		node
		list   string
		from   node
		target string
	}
	keyOf := func(result node, target string) key {
		return key{target, result.get("Class").text(), result.get("Type").text()}
	}
	base := m.dirOf(root.get("ArtifactName").text())
	results, byKey := root.get("Results").elements(), map[key]node{}
	var moving []finding
	for _, result := range results {
		target := result.get("Target").text()
		own, _ := m.move(place{path: target, base: base})
		result.get("Target").setText(own.path)
		byKey[keyOf(result, own.path)] = result
		for _, list := range trivyLists {
			var staying []node
			for _, f := range result.get(list).elements() {
				if to, ok := moveTrivyFinding(m, f, target, base); ok && to != own.path {
					moving = append(moving, finding{f, list, result, to})
				} else {
					staying = append(staying, f)
				}
			}
			result.get(list).setElements(staying)
		}
	}
	left := map[node]bool{}
	for _, f := range moving {
		to, ok := byKey[keyOf(f.from, f.target)]
		if !ok {
			to = f.from.without(trivyLists...)
			to.get("Target").setText(f.target)
			to.get("MisconfSummary").get("Successes").setNumber(0)
			to.get("MisconfSummary").get("Failures").setNumber(0)
			results, byKey[keyOf(f.from, f.target)] = append(results, to), to
		}
		if !to.get(f.list).isArray() {
			to.put(f.list, &hujson.Array{})
		}
		f.value.AfterExtra = nil
		to.get(f.list).array().Elements = append(to.get(f.list).array().Elements, *f.value)
		counter := map[string]string{"FAIL": "Failures", "PASS": "Successes"}[f.get("Status").text()]
		for result, change := range map[node]int{f.from: -1, to: +1} {
			count := result.get("MisconfSummary").get(counter)
			count.setNumber(count.number() + change)
		}
		left[f.from] = true
	}
	root.get("Results").setElements(slices.DeleteFunc(results, func(result node) bool {
		hasFindings := slices.ContainsFunc(trivyLists, func(list string) bool { return result.get(list).at(0).exists() })
		return left[result] && !hasFindings && result.get("MisconfSummary").get("Successes").number() == 0
	}))
}

// moveTrivyFinding maps the lines of a finding, and returns its new target.
func moveTrivyFinding(m *Mapper, finding node, target, base string) (string, bool) {
	cause := cmp.Or(finding.get("CauseMetadata"), finding)
	for _, o := range cause.get("Occurrences").elements() {
		m.moveLines(o.get("Filename"), o.get("Location").get("StartLine"), o.get("Location").get("EndLine"), base)
	}
	if offset := finding.get("Offset"); offset.number() > 0 { // A secret has one.
		at := hcl.Pos{Byte: offset.number()}
		if moved, ok := m.move(place{target, hcl.Range{Start: at, End: at}, base}); ok {
			offset.setNumber(moved.Start.Byte)
		}
	}
	moved, ok := m.moveLines(node{&hujson.Value{Value: hujson.String(target)}}, cause.get("StartLine"), cause.get("EndLine"), base)
	return moved.path, ok
}

func mapTFLint(m *Mapper, root node) {
	for _, object := range root.objects() {
		message := object.get("message")
		message.setText((&textMapper{Mapper: m}).text(message.text()))
		if file := object.get("filename"); file.exists() {
			m.movePositions(file, object.get("start"), object.get("end"))
		}
	}
}

// movePositions maps a path from where the tool ran, and two objects that each
// have a line and a column.
func (m *Mapper) movePositions(file, start, end node) {
	pos := func(n node) hcl.Pos { return hcl.Pos{Line: n.get("line").number(), Column: n.get("column").number()} }
	moved, ok := m.move(place{file.text(), hcl.Range{Start: pos(start), End: pos(end)}, m.Dir})
	if !ok {
		return
	}
	file.setText(moved.path)
	for n, to := range map[node]hcl.Pos{start: moved.Start, end: moved.End} {
		n.get("line").setNumber(to.Line)
		n.get("column").setNumber(to.Column)
	}
}

func mapCheckov(m *Mapper, root node) {
	for _, record := range root.objects() {
		file, span := record.get("file_path"), record.get("file_line_range")
		if !span.isArray() {
			continue
		}
		// The absolute path shows which of the directories scanned the others are in.
		base := ""
		if name, ok := m.inCopy(record.get("file_abs_path").text()); ok {
			if i := slices.IndexFunc(m.Scanned, func(dir string) bool { return slices.Contains(m.filesIn(file.text(), dir), name) }); i >= 0 {
				base = m.Scanned[i]
			} else {
				file = record.get("file_abs_path")
			}
		}
		old := path.Base(filepath.ToSlash(file.text()))
		if moved, ok := m.moveLines(file, span.at(0), span.at(1), base); ok {
			for _, key := range []string{"file_path", "file_abs_path", "repo_file_path", "definition_context_file_path"} {
				if p := record.get(key); withBase(p.text(), old) == p.text() {
					p.setText(withBase(p.text(), path.Base(moved.Filename)))
				}
			}
		}
		span = record.get("caller_file_line_range")
		m.moveLines(record.get("caller_file_path"), span.at(0), span.at(1), base)
	}
}

func mapGitLabSAST(m *Mapper, root node) {
	for _, v := range root.get("vulnerabilities").elements() {
		at := v.get("location")
		m.moveLines(at.get("file"), at.get("start_line"), at.get("end_line"), "")
	}
}

func mapCodeQuality(m *Mapper, root node) {
	for _, at := range root.objects() {
		if span := at.get("lines"); span.exists() {
			m.moveLines(at.get("path"), span.get("begin"), span.get("end"), "")
		} else if span := at.get("positions"); span.exists() {
			m.movePositions(at.get("path"), span.get("begin"), span.get("end"))
		}
	}
}
