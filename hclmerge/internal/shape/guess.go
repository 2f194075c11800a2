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

// kindOfValue judges a JSON property by its name and value alone. The result guessed is true
// if the value could be either an argument or blocks.
func kindOfValue(name string, v source.Span) (kind schema.Kind, guessed bool) {
	objects := objectsIn(v)
	if len(objects) == 0 {
		return schema.Argument, false
	}
	flat := skim.IsObject(v) // v is one object, and holds only scalars.
	var keys []string
	for _, object := range objects {
		for member := range skim.Members(object) {
			key := skim.Unquote(member.Key)
			if key == tree.CommentKey {
				continue
			}
			if !expr.IsName(key) {
				return schema.Argument, false // No block has an item with such a name.
			}
			keys = append(keys, key)
			if skim.IsObject(member.Value) || skim.IsArray(member.Value) {
				flat = false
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

// mapWords are the last words of names that are nearly always map arguments, such as the
// "tags" of volume_tags.
var mapWords = []string{"tags", "labels", "annotations", "variables", "triggers", "keepers", "parameters", "headers"}

// objectsIn returns v if it is an object, or its elements if they are all objects, or else nil.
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
