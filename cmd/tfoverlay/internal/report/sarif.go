package report

import (
	"net/url"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/jsonedit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
)

// A sarifRun maps one run of a log.
type sarifRun struct {
	*Mapper
	run      *jsonedit.Node
	habits   Habits
	texts    map[textKey]*indexedText
	repeated map[string]bool // the results that have been repeated, and each with a place
}

func mapSARIF(m *Mapper, root *jsonedit.Node) {
	for _, run := range root.Get("runs").Elements() {
		r := sarifRun{m, run, m.habitsOf(run.Get("tool", "driver", "name").Text()), map[textKey]*indexedText{}, map[string]bool{}}
		for key, part := range run.Properties {
			if key != "results" && key != "artifacts" {
				r.mapWithin(part)
			}
		}
		run.Get("results").ReplaceEach(func(result *jsonedit.Node) []*jsonedit.Node {
			return append([]*jsonedit.Node{result}, r.mapResult(result)...)
		})
		// These come last, since results refer to them by their names in the view.
		for _, artifact := range run.Get("artifacts").Elements() {
			if file, ok := r.fileOf(artifact.Get("location")); ok {
				r.point(artifact.Get("location"), file, r.moveRegion(nil, file))
			}
		}
	}
}

// mapResult maps a result, and returns any copies of it that are to follow it.
func (r *sarifRun) mapResult(result *jsonedit.Node) (repeats []*jsonedit.Node) {
	message := result.Get("message", "text")
	if r.habits.IsMadeUpResult != nil && r.habits.IsMadeUpResult(message.Text()) {
		return nil
	}
	first := result.Get("locations").At(0).Get("physicalLocation")
	uri := first.Get("artifactLocation", "uri")
	before := uri.Text()
	file, known := r.fileOf(first.Get("artifactLocation"))
	origin, located := r.Locate(r.linesOf(first.Get("region"), file.Reported))
	r.mapWithin(result)
	if r.habits.RenameInMessage != nil {
		message.SetText(r.habits.RenameInMessage(message.Text(), locate.Unescape(before), locate.Unescape(uri.Text())))
	}
	if !known || !located || r.Mode == NoCauses || result.Get("kind").Text() == "pass" {
		return nil
	}
	return r.addCauses(result, file, origin)
}

// mapWithin maps all the locations in a result, or in another part of the run.
func (r *sarifRun) mapWithin(part *jsonedit.Node) {
	var related []*jsonedit.Node
	part.Each("physicalLocation", func(location *jsonedit.Node) {
		related = append(related, r.mapLocation(location, location.Get("physicalLocation"))...)
	})
	// Others are in a property bag, say.
	part.Each("region", func(object *jsonedit.Node) { r.mapLocation(nil, object) }, "physicalLocation")
	part.Each("attachments", func(object *jsonedit.Node) { r.split(object.Get("attachments"), "regions") })
	part.Each("artifactChanges", func(fix *jsonedit.Node) { r.split(fix.Get("artifactChanges"), "replacements", "deletedRegion") })
	for _, location := range related {
		part.Push("relatedLocations", location)
	}
}

// mapLocation moves a location to its origin. It returns, as locations of their own, the
// annotations whose origins are in other files.
func (r *sarifRun) mapLocation(location, physical *jsonedit.Node) (related []*jsonedit.Node) {
	artifact := physical.Get("artifactLocation")
	file, ok := r.fileOf(artifact)
	if !ok {
		r.Locate(r.linesOf(physical.Get("region"), file.Reported)) // It may have a warning to give.
		return nil
	}
	name := r.moveRegion(physical.Get("region"), file)
	if context := physical.Get("contextRegion"); context != nil && r.moveRegion(context, file) != name {
		physical.Remove("contextRegion")
	}
	var annotations []*jsonedit.Node
	for _, region := range location.Get("annotations").Elements() {
		other := r.moveRegion(region, file)
		if other == name {
			annotations = append(annotations, region)
			continue
		}
		elsewhere := jsonedit.Of(`{"physicalLocation":{"artifactLocation":` + artifact.JSON() + `,"region":` + region.JSON() + `}}`)
		r.point(elsewhere.Get("physicalLocation", "artifactLocation"), file, other)
		related = append(related, elsewhere)
	}
	location.Get("annotations").SetElements(annotations)
	// A scanner may repeat a location's path as its message.
	if message := location.Get("message", "text"); message.Text() == file.Path {
		message.SetText(disk.WithBase(file.Path, name))
	}
	r.point(artifact, file, name)
	return related
}

// split maps an array of objects that each have an artifact and a list of parts. Each part
// has a region under some keys. An object whose parts come from several files becomes one
// object for each file.
func (r *sarifRun) split(array *jsonedit.Node, list string, regionKeys ...string) {
	var all []*jsonedit.Node
	for _, whole := range array.Elements() {
		file, ok := r.fileOf(whole.Get("artifactLocation"))
		if !ok {
			all = append(all, whole)
			continue
		}
		var names []string
		parts := map[string][]*jsonedit.Node{}
		for _, part := range whole.Get(list).Elements() {
			name := r.moveRegion(part.Get(regionKeys...), file)
			if parts[name] == nil {
				names = append(names, name)
			}
			parts[name] = append(parts[name], part)
		}
		if len(names) == 0 {
			names = append(names, r.moveRegion(nil, file))
		}
		for _, name := range names {
			one := whole.Clone()
			one.Get(list).SetElements(parts[name])
			r.point(one.Get("artifactLocation"), file, name)
			all = append(all, one)
		}
	}
	array.SetElements(all)
}

// A sarifFile is what an artifact location names.
type sarifFile struct {
	locate.Reported
	uri, baseID string
}

func (r *sarifRun) fileOf(artifact *jsonedit.Node) (file sarifFile, known bool) {
	if index := artifact.Get("index"); artifact.Get("uri") == nil && index != nil {
		artifact = r.run.Get("artifacts").At(index.Number()).Get("location")
	}
	file.uri, file.baseID = artifact.Get("uri").Text(), artifact.Get("uriBaseId").Text()
	file.Base, file.From = locate.Unescape(r.baseOf(artifact)), r.habits.From
	// Tools differ in whether they escape a path.
	for _, file.Path = range []string{locate.Unescape(file.uri), file.uri} {
		if r.Knows(file.Reported) {
			return file, true
		}
	}
	return file, false
}

// baseOf returns the URI that an artifact's is relative to, or "".
func (r *sarifRun) baseOf(artifact *jsonedit.Node) (base string) {
	const deepest = 16 // The bases could form a cycle.
	for range deepest {
		artifact = r.run.Get("originalUriBaseIds", artifact.Get("uriBaseId").Text())
		if artifact == nil {
			break
		}
		base = strings.TrimSuffix(artifact.Get("uri").Text(), "/") + "/" + base
	}
	return base
}

// point makes an artifact location name another file of the same directory.
func (r *sarifRun) point(artifact *jsonedit.Node, file sarifFile, name string) {
	if disk.WithBase(file.Path, name) == file.Path {
		return
	}
	artifact.Put("uri", jsonedit.Encode(disk.WithBase(file.uri, r.escapeLike(file, name))))
	if file.baseID != "" {
		artifact.Put("uriBaseId", jsonedit.Encode(file.baseID))
	}
	if name != r.moveRegion(nil, file) {
		artifact.Remove("index")
	}
}

// escapeLike returns a path as a URI, unless the tool has shown that it escapes none.
func (r *sarifRun) escapeLike(file sarifFile, p string) string {
	if strings.Contains(file.uri, " ") || r.habits.LeavesURIsUnescaped {
		return p
	}
	scheme := ""
	if rest, ok := strings.CutPrefix(p, "file://"); ok {
		scheme, p = "file://", rest
	}
	return scheme + strings.ReplaceAll((&url.URL{Path: p}).EscapedPath(), ":", "%3A")
}
