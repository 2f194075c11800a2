package report

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
)

// A sarifRun maps one run of a log.
type sarifRun struct {
	*Mapper
	run      *node
	tool     string
	texts    map[textKey]*indexedText
	repeated map[string]bool // the results that have been repeated, and each with a place
}

func mapSARIF(m *Mapper, root *node) {
	for _, run := range root.get("runs").elements() {
		r := sarifRun{m, run, run.get("tool", "driver", "name").text(), map[textKey]*indexedText{}, map[string]bool{}}
		for _, part := range run.open('{') {
			if part.key != "results" && part.key != "artifacts" {
				r.mapWithin(part.node)
			}
		}
		run.get("results").replaceEach(func(result *node) []*node { return append([]*node{result}, r.mapResult(result)...) })
		// These come last, since results refer to them by their names in the view.
		for _, artifact := range run.get("artifacts").elements() {
			if file, ok := r.fileOf(artifact.get("location")); ok {
				r.point(artifact.get("location"), file, r.moveRegion(nil, file))
			}
		}
	}
}

// trivyType finds the type of the file in one of Trivy's messages.
var trivyType = regexp.MustCompile(`^Artifact: .*\nType: (\S+)`)

// mapResult maps a result, and returns any copies of it that are to follow it.
func (r *sarifRun) mapResult(result *node) (repeats []*node) {
	message := result.get("message", "text")
	if kind := trivyType.FindStringSubmatch(message.text()); kind != nil && tool.IsMadeUp(kind[1]) {
		return nil
	}
	first := result.get("locations").at(0).get("physicalLocation")
	uri := first.get("artifactLocation", "uri")
	before := uri.text()
	file, known := r.fileOf(first.get("artifactLocation"))
	origin, located := r.Locate(r.linesOf(first.get("region"), file.Reported))
	r.mapWithin(result)
	// Trivy starts a message with the path.
	if rest, ok := strings.CutPrefix(message.text(), "Artifact: "+locate.Unescape(before)+"\n"); ok {
		message.setText("Artifact: " + locate.Unescape(uri.text()) + "\n" + rest)
	}
	if !known || !located || r.Mode == NoCauses || result.get("kind").text() == "pass" {
		return nil
	}
	return r.addCauses(result, file, origin)
}

// mapWithin maps all the locations in a result, or in another part of the run.
func (r *sarifRun) mapWithin(part *node) {
	var related []*node
	part.each("physicalLocation", func(location *node) {
		related = append(related, r.mapLocation(location, location.get("physicalLocation"))...)
	})
	// Others are in a property bag, say.
	part.each("region", func(object *node) { r.mapLocation(nil, object) }, "physicalLocation")
	part.each("attachments", func(object *node) { r.split(object.get("attachments"), "regions") })
	part.each("artifactChanges", func(fix *node) { r.split(fix.get("artifactChanges"), "replacements", "deletedRegion") })
	for _, location := range related {
		part.push("relatedLocations", location)
	}
}

// mapLocation moves a location to its origin. It returns, as locations of their own, the
// annotations whose origins are in other files.
func (r *sarifRun) mapLocation(location, physical *node) (related []*node) {
	artifact := physical.get("artifactLocation")
	file, ok := r.fileOf(artifact)
	if !ok {
		r.Locate(r.linesOf(physical.get("region"), file.Reported)) // It may have a warning to give.
		return nil
	}
	name := r.moveRegion(physical.get("region"), file)
	if context := physical.get("contextRegion"); context != nil && r.moveRegion(context, file) != name {
		physical.remove("contextRegion")
	}
	var annotations []*node
	for _, region := range location.get("annotations").elements() {
		other := r.moveRegion(region, file)
		if other == name {
			annotations = append(annotations, region)
			continue
		}
		elsewhere := &node{raw: `{"physicalLocation":{"artifactLocation":` + artifact.clone().raw + `,"region":` + region.pack().raw + `}}`}
		r.point(elsewhere.get("physicalLocation", "artifactLocation"), file, other)
		related = append(related, elsewhere)
	}
	location.get("annotations").setElements(annotations)
	// Trivy repeats a location's path as its message.
	if message := location.get("message", "text"); message.text() == file.Path {
		message.setText(disk.WithBase(file.Path, name))
	}
	r.point(artifact, file, name)
	return related
}

// split maps an array of objects that each have an artifact and a list of parts. Each part
// has a region under some keys. An object whose parts come from several files becomes one
// object for each file.
func (r *sarifRun) split(array *node, list string, regionKeys ...string) {
	var all []*node
	for _, whole := range array.elements() {
		file, ok := r.fileOf(whole.get("artifactLocation"))
		if !ok {
			all = append(all, whole)
			continue
		}
		var names []string
		parts := map[string][]*node{}
		for _, part := range whole.get(list).elements() {
			name := r.moveRegion(part.get(regionKeys...), file)
			if parts[name] == nil {
				names = append(names, name)
			}
			parts[name] = append(parts[name], part)
		}
		if len(names) == 0 {
			names = append(names, r.moveRegion(nil, file))
		}
		for _, name := range names {
			one := whole.clone()
			one.get(list).setElements(parts[name])
			r.point(one.get("artifactLocation"), file, name)
			all = append(all, one)
		}
	}
	array.setElements(all)
}

// A sarifFile is what an artifact location names.
type sarifFile struct {
	locate.Reported
	uri, baseID string
}

func (r *sarifRun) fileOf(artifact *node) (file sarifFile, known bool) {
	if index := artifact.get("index"); artifact.get("uri") == nil && index != nil {
		artifact = r.run.get("artifacts").at(index.number()).get("location")
	}
	file.uri, file.baseID = artifact.get("uri").text(), artifact.get("uriBaseId").text()
	file.Base, file.From = locate.Unescape(r.baseOf(artifact)), tool.BaseOf(r.tool, tool.SARIF)
	// Tools differ in whether they escape a path.
	for _, file.Path = range []string{locate.Unescape(file.uri), file.uri} {
		if r.Knows(file.Reported) {
			return file, true
		}
	}
	return file, false
}

// baseOf returns the URI that an artifact's is relative to, or "".
func (r *sarifRun) baseOf(artifact *node) (base string) {
	const deepest = 16 // The bases could form a cycle.
	for range deepest {
		artifact = r.run.get("originalUriBaseIds", artifact.get("uriBaseId").text())
		if artifact == nil {
			break
		}
		base = strings.TrimSuffix(artifact.get("uri").text(), "/") + "/" + base
	}
	return base
}

// point makes an artifact location name another file of the same directory.
func (r *sarifRun) point(artifact *node, file sarifFile, name string) {
	if disk.WithBase(file.Path, name) == file.Path {
		return
	}
	artifact.put("uri", encode(disk.WithBase(file.uri, r.escapeLike(file, name))))
	if file.baseID != "" {
		artifact.put("uriBaseId", encode(file.baseID))
	}
	if name != r.moveRegion(nil, file) {
		artifact.remove("index")
	}
}

// escapeLike returns a path as a URI, unless the tool has shown that it escapes none.
func (r *sarifRun) escapeLike(file sarifFile, p string) string {
	if strings.Contains(file.uri, " ") || r.tool == "tflint" {
		return p
	}
	scheme := ""
	if rest, ok := strings.CutPrefix(p, "file://"); ok {
		scheme, p = "file://", rest
	}
	return scheme + strings.ReplaceAll((&url.URL{Path: p}).EscapedPath(), ":", "%3A")
}
