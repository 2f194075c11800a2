package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tailscale/hujson"
)

// SARIF maps a SARIF log, and returns an error for anything else.
func (m *Mapper) SARIF(log []byte) ([]byte, error) {
	log = bytes.TrimPrefix(log, []byte(bom))
	if len(bytes.TrimSpace(log)) == 0 {
		return nil, errors.New("there is none; have the command write its report to standard output")
	}
	var root struct{ Runs []struct{} }
	if err := json.Unmarshal(log, &root); err != nil {
		return nil, err
	}
	if root.Runs == nil {
		return nil, errors.New(`it has no "runs"`)
	}
	mapped, _, err := m.mapJSON(log)
	return mapped, err
}

func isSARIF(root node) bool { return root.get("runs").isArray() }

// A sarifRun maps one run of a log.
type sarifRun struct {
	*Mapper
	run   node
	tool  string
	chars map[string]chars
}

func mapSARIF(m *Mapper, root node) {
	for _, run := range root.get("runs").elements() {
		r := sarifRun{m, run, run.get("tool").get("driver").get("name").text(), map[string]chars{}}
		var artifacts []node
		for i := range run.object().Members {
			member := &run.object().Members[i]
			part := node{&member.Value}
			switch (node{&member.Name}).text() {
			case "artifacts": // Results refer to these by the names that they have now.
				artifacts = part.elements()
			case "results":
				for _, result := range part.elements() {
					r.mapWithin(result)
				}
			default:
				r.mapWithin(part)
			}
		}
		for _, artifact := range artifacts {
			if file, ok := r.fileOf(artifact.get("location")); ok {
				r.point(artifact.get("location"), file, r.moveRegion(node{}, file))
			}
		}
	}
}

// mapWithin maps all the locations in a result, or another part of the run.
func (r *sarifRun) mapWithin(result node) {
	first := result.get("locations").at(0).get("physicalLocation").get("artifactLocation").get("uri")
	before := first.text()
	var related []node
	mapped := map[node]bool{}
	for _, object := range result.objects() {
		if physical := object.get("physicalLocation"); physical.exists() {
			related, mapped[physical] = append(related, r.mapLocation(object, physical)...), true
		} else if !mapped[object] && object.get("region").exists() { // Such as one in a property bag.
			r.mapLocation(node{}, object)
		}
		r.split(object.get("attachments"), "regions", func(region node) node { return region })
		r.split(object.get("artifactChanges"), "replacements", func(replacement node) node { return replacement.get("deletedRegion") })
	}
	if len(related) > 0 {
		if !result.get("relatedLocations").isArray() {
			result.put("relatedLocations", &hujson.Array{})
		}
		result.get("relatedLocations").setElements(append(result.get("relatedLocations").elements(), related...))
	}
	// Trivy starts a message with the path.
	message := result.get("message").get("text")
	if rest, ok := strings.CutPrefix(message.text(), "Artifact: "+unescape(before)+"\n"); ok {
		message.setText("Artifact: " + unescape(first.text()) + "\n" + rest)
	}
}

// mapLocation moves a location to its origin. It returns, as locations of their
// own, the annotations whose origins are in other files.
func (r *sarifRun) mapLocation(location, physical node) (related []node) {
	artifact := physical.get("artifactLocation")
	file, ok := r.fileOf(artifact)
	if !ok {
		return nil
	}
	name := r.moveRegion(physical.get("region"), file)
	if context := physical.get("contextRegion"); context.exists() && r.moveRegion(context, file) != name {
		defer physical.remove("contextRegion")
	}
	var annotations []node
	for _, region := range location.get("annotations").elements() {
		other := r.moveRegion(region, file)
		if other == name {
			annotations = append(annotations, region)
			continue
		}
		elsewhere, inner := node{&hujson.Value{Value: &hujson.Object{}}}, node{&hujson.Value{Value: &hujson.Object{}}}
		inner.put("artifactLocation", artifact.value.Clone().Value)
		inner.put("region", region.value.Value)
		r.point(inner.get("artifactLocation"), file, other)
		elsewhere.put("physicalLocation", inner.value.Value)
		related = append(related, elsewhere)
	}
	location.get("annotations").setElements(annotations)
	// Trivy repeats a location's path as its message.
	if message := location.get("message").get("text"); message.text() == file.path {
		message.setText(withBase(file.path, name))
	}
	r.point(artifact, file, name)
	return related
}

// split maps an array of objects that each have an artifact and a list of parts
// with regions. One whose parts come from several files becomes one for each.
func (r *sarifRun) split(array node, list string, regionOf func(part node) node) {
	var all []node
	for _, whole := range array.elements() {
		file, ok := r.fileOf(whole.get("artifactLocation"))
		if !ok {
			all = append(all, whole)
			continue
		}
		var names []string
		parts := map[string][]node{}
		for _, part := range whole.get(list).elements() {
			name := r.moveRegion(regionOf(part), file)
			if parts[name] == nil {
				names = append(names, name)
			}
			parts[name] = append(parts[name], part)
		}
		if len(names) == 0 {
			names = append(names, r.moveRegion(node{}, file))
		}
		for _, name := range names {
			one := whole.without(list)
			one.get(list).setElements(parts[name])
			r.point(one.get("artifactLocation"), file, name)
			all = append(all, one)
		}
	}
	array.setElements(all)
}

// A sarifFile is what an artifact location names.
type sarifFile struct {
	place
	named node // the location that has its URI, which may be in the run's artifacts
	uri   string
}

func (r *sarifRun) fileOf(artifact node) (sarifFile, bool) {
	named := artifact
	if index := artifact.get("index"); !artifact.get("uri").exists() && index.exists() {
		named = r.run.get("artifacts").at(index.number()).get("location")
	}
	uri := named.get("uri").text()
	base, ok := r.inCopy(unescape(r.baseOf(named)))
	if !ok {
		base = ""
	}
	// Tools differ in whether they escape a path.
	for _, p := range []string{unescape(uri), uri} {
		if r.find(p, base) != nil {
			return sarifFile{place{path: p, base: base}, named, uri}, true
		}
	}
	return sarifFile{}, false
}

// baseOf returns the URI that an artifact's is relative to, or "".
func (r *sarifRun) baseOf(artifact node) (base string) {
	const deepest = 16 // The bases could form a cycle.
	for range deepest {
		artifact = r.run.get("originalUriBaseIds").get(artifact.get("uriBaseId").text())
		if !artifact.exists() {
			break
		}
		base = strings.TrimSuffix(artifact.get("uri").text(), "/") + "/" + base
	}
	return base
}

// point makes an artifact location name another file of the same directory.
func (r *sarifRun) point(artifact node, file sarifFile, name string) {
	if withBase(file.path, name) == file.path {
		return
	}
	isOther := name != r.moveRegion(node{}, file)
	if !strings.Contains(file.uri, " ") && r.tool != "tflint" { // tflint does not escape.
		name = strings.ReplaceAll(escape(name), ":", "%3A")
	}
	id := file.named.get("uriBaseId").literal()
	artifact.put("uri", hujson.String(withBase(file.uri, name)))
	if id != nil {
		artifact.put("uriBaseId", id)
	}
	if isOther {
		artifact.remove("index")
	}
}
