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
	repeated map[resultKey]bool // the results that have been repeated at their causes
}

// mapSARIF maps a SARIF log.
func mapSARIF(m *Mapper, root *jsonedit.Node) {
	for _, run := range root.Get("runs").Elements() {
		r := sarifRun{
			Mapper:   m,
			run:      run,
			habits:   m.habitsOf(run.Get("tool", "driver", "name").Text()),
			texts:    map[textKey]*indexedText{},
			repeated: map[resultKey]bool{},
		}
		r.mapRun()
	}
}

func (r *sarifRun) mapRun() {
	for key, part := range r.run.Properties {
		if key != "results" && key != "artifacts" {
			r.mapWithin(part)
		}
	}
	r.run.Get("results").ReplaceEach(func(result *jsonedit.Node) []*jsonedit.Node {
		repeats := r.mapResult(result)
		return append([]*jsonedit.Node{result}, repeats...)
	})
	// The artifacts are mapped last. A result may refer to an artifact by index, and mapping that result needs
	// the artifact's name in the view.
	for _, artifact := range r.run.Get("artifacts").Elements() {
		if file, ok := r.fileOf(artifact.Get("location")); ok {
			r.point(artifact.Get("location"), file, r.nameOnDisk(file))
		}
	}
}

// nameOnDisk returns the base name of the file on disk that a whole reported file stands for.
func (r *sarifRun) nameOnDisk(file sarifFile) string { return r.moveRegion(nil, file) }

// mapResult maps a result. It returns the copies of the result, if any, that are to follow the result in the log.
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
	// A region can also appear outside a physicalLocation, for example in a property bag.
	part.Each("region", func(object *jsonedit.Node) { r.mapLocation(nil, object) }, "physicalLocation")
	part.Each("attachments", func(object *jsonedit.Node) { r.split(object.Get("attachments"), "regions") })
	part.Each("artifactChanges", func(fix *jsonedit.Node) {
		r.split(fix.Get("artifactChanges"), "replacements", "deletedRegion")
	})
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
		// The file is unknown. Locate is called only so that it can warn about a path that starts at an unknown
		// directory.
		r.Locate(r.linesOf(physical.Get("region"), file.Reported))
		return nil
	}
	name := r.moveRegion(physical.Get("region"), file)
	if context := physical.Get("contextRegion"); context != nil {
		contextName := r.moveRegion(context, file)
		if contextName != name {
			physical.Remove("contextRegion")
		}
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

// split maps an array of objects that each have an artifactLocation and a list of parts, such as the
// "replacements" of a fix. The regionKeys lead from a part to its region; with no keys, the part is itself the
// region. An object whose parts come from several files on disk becomes one object for each file.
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
			names = append(names, r.nameOnDisk(file))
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

// fileOf returns the file that an artifact location names, by URI or by index. It reports whether the resolver
// knows the file.
func (r *sarifRun) fileOf(artifact *jsonedit.Node) (file sarifFile, known bool) {
	if index := artifact.Get("index"); artifact.Get("uri") == nil && index != nil {
		artifact = r.run.Get("artifacts").At(index.Number()).Get("location")
	}
	file.uri = artifact.Get("uri").Text()
	file.baseID = artifact.Get("uriBaseId").Text()
	file.Base = locate.Unescape(r.baseOf(artifact))
	file.From = r.habits.From
	file.Path = locate.Unescape(file.uri)
	if r.Knows(file.Reported) {
		return file, true
	}
	// Some scanners write a path as a URI without escaping it.
	file.Path = file.uri
	return file, r.Knows(file.Reported)
}

// baseOf returns the URI that an artifact's URI is relative to, or "" if there is none. Each base may have a base
// of its own.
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

// point makes an artifact location refer to the file with the given base name, in the same directory. The location
// loses its index if the run's artifact at that index will name a different file.
func (r *sarifRun) point(artifact *jsonedit.Node, file sarifFile, name string) {
	if disk.WithBase(file.Path, name) == file.Path {
		return
	}
	artifact.Put("uri", jsonedit.Encode(disk.WithBase(file.uri, r.escapeLike(file, name))))
	if file.baseID != "" {
		artifact.Put("uriBaseId", jsonedit.Encode(file.baseID))
	}
	if name != r.nameOnDisk(file) {
		artifact.Remove("index")
	}
}

// escapeLike escapes a path for use as a URI. It leaves the path alone if the scanner does not escape its URIs, as
// is known from its habits or from a space in the URI of file.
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
