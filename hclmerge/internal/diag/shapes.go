package diag

import (
	"fmt"
	"path"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/codes"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// This file has the messages about whether a name is an argument or a block.

const useSchemas = `To settle it, give the output of "terraform providers schema -json" to --schemas, or WithSchemas in Go.`

// Guessed is for a JSON property that could be an argument or a block, when nothing says which.
func Guessed(item Item, asBlock bool) *Diagnostic {
	return newAt(codes.GuessedKind, item.At(), fmt.Sprintf(
		"JSON does not say whether %s is an argument or a block, and it was taken for %s. %s", item, kindName(asBlock), useSchemas))
}

// ShapeInDoubt is for a JSON property whose kind is taken from built-in shapes, although
// the module requires another version or source of the provider.
func ShapeInDoubt(item Item, asBlock bool, provider string) *Diagnostic {
	return newAt(codes.GuessedKind, item.At(), fmt.Sprintf(
		"JSON does not say whether %s is an argument or a block. It was taken for %s, and this and other names are read as in %s, "+
			"though required_providers asks for another. %s",
		item, kindName(asBlock), provider, useSchemas))
}

// VersionsDisagree is for a JSON property whose kind differs between two versions
// of its provider that the module allows.
func VersionsDisagree(item Item, chosen, rival string) *Diagnostic {
	return newAt(codes.GuessedKind, item.At(), fmt.Sprintf(
		"JSON does not say whether %s is an argument or a block. "+
			"It was read as in %s, but the module also allows %s, which takes the other form. "+
			"Give the provider a version in required_providers that allows only one of the two.", item, chosen, rival))
}

func kindName(block bool) string {
	if block {
		return "a block"
	}
	return "an argument"
}

// NotBlocks is for a JSON property that must hold blocks, and has another shape.
func NotBlocks(item Item, err *skim.Error) *Diagnostic {
	return newAt(codes.InvalidValue, err.At, fmt.Sprintf("%s is a block, so %s.", item, err.Reason))
}

// VacantBlock is for a null or [] that is meant to remove blocks.
func VacantBlock(property source.Span) *Diagnostic {
	return newAt(codes.NoEffect, property,
		"Where a block belongs, null and [] mean that the override has none, so those of the base stay. "+
			"An override cannot remove a block: remove it from the base.")
}

// NotIdentifier is for a JSON property whose name native syntax cannot spell.
// The engine either ignores it or refuses it.
func NotIdentifier(item Item, ignored bool) *Diagnostic {
	kind := codes.InvalidValue
	if ignored {
		kind = codes.NoEffect
	}
	return newAt(kind, item.At(), fmt.Sprintf(
		"%s is not an identifier, so it can name no argument, block or local value, and is left out. Rename it.", item))
}

// MixedKinds is for a name that has one form in an override and the other in
// the base, where no schema tells which is right.
func MixedKinds(item, old Item) *Diagnostic {
	return newAt(codes.MixedKinds, item.At(), fmt.Sprintf(
		"%s is an argument on one side and a block on the other (%s). The engine keeps the form that the provider wants, "+
			"even if that is the base's, so the view has both. Write both in one form. %s", item, place(old), useSchemas))
}

// WrongForm is for an override's item that is ignored because the provider wants the other
// form, argument or block, and the base's item has that form.
func WrongForm(item, old Item, engine string, wantBlocks bool) *Diagnostic {
	why := "the provider takes an argument of this name, which wins over blocks"
	if wantBlocks {
		why = "the provider takes blocks of this name, and no argument"
	}
	return newAt(codes.NoEffect, item.At(), fmt.Sprintf(
		"%s ignores %s here, because %s. Write it as the base does (%s).", engine, item, why, place(old)))
}

// BlockInJSON is for a native block that goes into a JSON primary. Set unsure if the
// block replaces a property that no schema describes.
func BlockInJSON(block Item, primary string, unsure bool) *Diagnostic {
	detail := fmt.Sprintf("The %s block is merged into %s, but Trivy sees no nested block in a JSON file. "+
		"To have it scanned, pass --native, or WithNative in Go.", block, path.Base(primary))
	if unsure {
		detail += " If the provider also takes this name as an argument, as with aws ingress, the engine keeps the base's instead. " +
			useSchemas
	}
	return newAt(codes.BlockInJSON, block.At(), detail)
}

// DynamicBesideList is for blocks that JSON turns into an argument, beside a
// dynamic block of their name.
func DynamicBesideList(block Item) *Diagnostic {
	return newAt(codes.Inexact, block.At(), fmt.Sprintf(
		"In JSON the engine reads %s as an argument, and then refuses the dynamic block of that name. "+
			"Write them all as dynamic blocks, or pass --native.", block))
}

// NotInSchema is for a name that the provider's schema does not have.
func NotInSchema(item, base Item) *Diagnostic {
	return newAt(codes.UnknownArgument, item.At(), fmt.Sprintf(
		"%s has nothing called %s. "+
			"The engine ignores it in an overridden block, but would refuse the merged text, which keeps it. "+
			"Correct the name, or remove it.", base, item))
}
