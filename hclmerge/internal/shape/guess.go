package shape

import (
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// kindOfValue judges a JSON property by its name and value alone. Guessed is set if the
// value could be either an argument or blocks.
func kindOfValue(name string, v source.Span) (kind schema.Kind, guessed bool) {
	objects := objectsIn(v)
	if len(objects) == 0 {
		return schema.Argument, false
	}
	flat := skim.IsObject(v)
	var keys []string
	for _, object := range objects {
		for member := range skim.Members(object) {
			switch key := skim.Unquote(member.Key); {
			case key == tree.CommentKey:
			case !expr.IsName(key):
				return schema.Argument, false
			default:
				keys = append(keys, key)
				flat = flat && !skim.IsObject(member.Value) && !skim.IsArray(member.Value)
			}
		}
	}
	name = strings.TrimSuffix(name, "_all") // Most aws resources take tags_all.
	lastWord := name[strings.LastIndexByte(name, '_')+1:]
	// The aws provider's default_tags is a block around one map, called tags.
	wrapsMap := name != lastWord && slices.Equal(keys, []string{lastWord})
	if flat && !wrapsMap && slices.Contains(mapWords, lastWord) {
		return schema.Argument, true
	}
	return schema.Block, true
}

// mapWords end the names of arguments that are nearly always maps.
var mapWords = []string{"tags", "labels", "annotations", "variables", "triggers", "keepers", "parameters", "headers"}

// objectsIn returns v if it is an object, or its elements if all are objects.
func objectsIn(v source.Span) (objects []source.Span) {
	if skim.IsObject(v) {
		return []source.Span{v}
	}
	for element := range skim.Members(v) {
		if !skim.IsObject(element.Value) {
			return nil
		}
		objects = append(objects, element.Value)
	}
	return objects
}
