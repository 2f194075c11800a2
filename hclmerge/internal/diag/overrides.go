package diag

import (
	"fmt"
	"path"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/codes"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// This file has the messages about what an override may do to its base. A parameter
// named engine is the name of the engine: Terraform or OpenTofu.

// MissingBase is for an orphan: an override that has no base. The argument unmerged names
// a primary that could not be merged and so may hold the base, or is empty.
func MissingBase(target Item, unmerged string) *Diagnostic {
	detail := fmt.Sprintf("No primary file declares %s, so the engine refuses this override unless a base is generated first. "+
		"Declare it in a primary file, or correct its name. "+
		"If this directory only stores overrides, name it in the setting exclude.", target)
	if unmerged != "" {
		detail += fmt.Sprintf(" Its base may be in %s, which could not be merged.", path.Base(unmerged))
	}
	return newAt(codes.MissingBase, target.At(), detail)
}

// NoPrimary is for all the orphans of a directory that has only override files. It is only a
// warning, since such a directory is not a module: people keep it to copy or link files from.
func NoPrimary(first Item) *Diagnostic {
	d := newAt(codes.MissingBase, first.At(), "This directory has no primary file, so its overrides have no base. "+
		"If the primaries are generated, do that first. "+
		"If it only stores overrides, name it in the setting exclude, or pass --exclude.")
	d.Severity = hcl.DiagWarning
	return d
}

// BeatenByTfvars is for an overridden default of a variable that a tfvars file also sets.
func BeatenByTfvars(overridden source.Span, by hcl.Range) *Diagnostic {
	return newAt(codes.NoEffect, overridden, fmt.Sprintf(
		"%s:%d sets this variable, and the engine uses that value instead of any default. Change it there.",
		path.Base(by.Filename), by.Start.Line))
}

// NoHome is for an override that the home file is too broken to take.
func NoHome(target Item, home string) *Diagnostic {
	return newAt(codes.NoHome, target.At(), fmt.Sprintf(
		"This belongs at the end of %s, which cannot take it. Fix that file first.", path.Base(home)))
}

// IncompleteBase is for a required argument that only an override has.
func IncompleteBase(argument, base Item) *Diagnostic {
	return newAt(codes.IncompleteBase, argument.At(), fmt.Sprintf(
		"The engine checks %s (%s) before it applies overrides, and refuses it for want of %s. Set it in the base too.",
		base, place(base), argument))
}

// Ignored is for an item that the engine ignores. The argument when is the condition under
// which it does so, worded to follow "in an override", or is empty.
func Ignored(item Item, engine, when string) *Diagnostic {
	return newAt(codes.NoEffect, item.At(), fmt.Sprintf(
		"%s ignores %s in an override%s. Make the change in a primary file.", engine, item, when))
}

// Refused is for an item that no override file may have.
func Refused(item Item, engine string) *Diagnostic {
	return newAt(codes.NotOverridable, item.At(), fmt.Sprintf(
		"%s refuses %s in an override file. Move it to a primary file.", engine, item))
}

// Repeated is for the second of two items, where only one is allowed.
func Repeated(item, first Item) *Diagnostic {
	return newAt(codes.Duplicate, item.At(), fmt.Sprintf(
		"%s is already set at %s, and the engine allows it only once there. Remove one.", item, place(first)))
}

// IgnoredButIncomplete is for an ignored block that lacks a required argument.
func IgnoredButIncomplete(at source.Span, block, argument string) *Diagnostic {
	return newAt(codes.InvalidValue, at, fmt.Sprintf("A %s block needs %q, even where it is ignored.", block, argument))
}

// ActionWithoutConfig is for an override of an action that has no config block.
func ActionWithoutConfig(override Item) *Diagnostic {
	return newAt(codes.NotOverridable, override.At(),
		"Terraform crashes on an override of an action that has no config block. Add one, even if it is empty.")
}

// Outranked is for a backend, cloud or state_store block that loses to a block of another
// of these types in the same file.
func Outranked(loser, winner Item) *Diagnostic {
	return newAt(codes.NoEffect, loser.At(), fmt.Sprintf(
		"In one file, %s (%s) wins over %s. Remove one of them.", winner, place(winner), loser))
}

// RepetitionIgnored is for an override's count, for_each or enabled that loses.
func RepetitionIgnored(loser, winner Item, engine string) *Diagnostic {
	return newAt(codes.NoEffect, loser.At(), fmt.Sprintf(
		"%s ignores %s here, because %s (%s) wins over it from any file. Use only one of them.",
		engine, loser, winner, place(winner)))
}

// RepetitionWins is for an override's count or for_each that wins over a different
// repetition argument in the base, as count wins over for_each.
func RepetitionWins(winner, loser Item) *Diagnostic {
	return newAt(codes.RepetitionConflict, winner.At(), fmt.Sprintf(
		"%s wins over the base's %s (%s), which is left out of the view. Use only one of them.", winner, loser, place(loser)))
}

// RepetitionTwice is for a block that has two repetition arguments, such as count and for_each.
func RepetitionTwice(second, first Item) *Diagnostic {
	return newAt(codes.InvalidValue, second.At(), fmt.Sprintf("One block cannot have both %s and %s. Remove one.", first, second))
}

// RepetitionInCheck is for a count or for_each on a data block within a check.
func RepetitionInCheck(item Item) *Diagnostic {
	return newAt(codes.Inexact, item.At(), fmt.Sprintf(
		"The engine takes %s on a data block within a check only from an override, and would refuse the merged text. "+
			"Move the data block to the top level.", item))
}

// ConnectionOnDestroy is for a provisioner that runs on destroy, with a connection that refers
// to more than self. The engine takes the two together only if they are in different files.
func ConnectionOnDestroy(provisioner, connection Item) *Diagnostic {
	return newAt(codes.Inexact, provisioner.At(), fmt.Sprintf(
		"This provisioner runs on destroy, and the connection (%s) refers to more than self. The engine allows that across files, "+
			"but would refuse the merged text. Have the connection refer only to self.", place(connection)))
}

// NearMiss is for a repeated declaration in a primary whose name is nearly that
// of an override file.
func NearMiss(item, other Item) *Diagnostic {
	return newAt(codes.NearMiss, item.At(), fmt.Sprintf(
		"%s is also declared at %s, which the engine refuses, because this is not an override file. "+
			"To make it one, name it override.tf or end its name in _override.tf, in lower case.", item, place(other)))
}
