package diag

import (
	"fmt"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/codes"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// This file has the messages about values, mostly the type and default of a variable.

// InvalidValue is for a value that the engine refuses.
func InvalidValue(value source.Span, reason string) *Diagnostic {
	return newAt(codes.InvalidValue, value, sentence(reason))
}

// OverBudget is for a value that costs too much to work out.
func OverBudget(value source.Span, reason string) *Diagnostic {
	return newAt(codes.OverBudget, value, sentence(reason)+
		" It is merged as it is written, unchecked, and so may differ from what the engine uses. "+
		"Write it as a smaller or plainer literal.")
}

// A Misfit says at which step a variable's default ceased to fit its type.
type Misfit string

// The steps.
const (
	InOwnBlock    Misfit = "This default does not fit the type in its own block, which the engine checks before any override"
	NewDefault    Misfit = "The default that this override sets does not fit the variable's type"
	NewType       Misfit = "The type that this override sets does not fit the variable's default, as converted to the type before it"
	WithOptionals Misfit = "This default, with the base's optional(T, d) values filled in, does not fit the type that an override sets"
)

// DefaultMisfit is for a default that does not convert to the variable's type.
func DefaultMisfit(value source.Span, step Misfit, reason string) *Diagnostic {
	return newAt(codes.InvalidDefault, value, sentence(string(step)+": "+reason)+" Change the type or the default.")
}

// NullDefault is for the value that leaves a variable with a null default and nullable = false.
func NullDefault(value source.Span) *Diagnostic {
	return newAt(codes.InvalidDefault, value,
		"With this, the variable has a null default and nullable = false. Change one of them.")
}

// OptionalsIgnored is for an override's type that has optional(T, d) values.
func OptionalsIgnored(typ Item, engine string) *Diagnostic {
	return newAt(codes.NoEffect, typ.At(),
		engine+" fills in a caller's optional attributes from the base's type, and never from an override's. "+
			"The d of optional(T, d) here applies only to a default in this block. Put it in the base's type.")
}

// OptionalsLost is for an override's type that cannot hold all the optional(T, d) values of the base.
func OptionalsLost(typ Item) *Diagnostic {
	return newAt(codes.Inexact, typ.At(), "The engine still applies the base's optional(T, d) values to what callers pass, "+
		"and this type has no place to write them all. Change the type in the base instead.")
}

// NoExactDefault is for a default that no literal gives under the last type.
func NoExactDefault(def Item, typeName string) *Diagnostic {
	return newAt(codes.Inexact, def.At(), fmt.Sprintf(
		"The engine has converted this default to %s by an earlier type, and no literal gives just that under the last one. "+
			"The view has the same contents, but loses which are lists, maps, sets or typed nulls. "+
			"Override the default along with the type.", typeName))
}

// BesideConst is for a flag that the engine takes with const only across files.
func BesideConst(flag, constant Item) *Diagnostic {
	return newAt(codes.Inexact, flag.At(), fmt.Sprintf(
		"The engine takes %s together with const (%s) only from different files, and would refuse the merged text. "+
			"Remove one of them.", flag, place(constant)))
}

// VersionWithoutRegistry is for a module call whose source can have no version.
func VersionWithoutRegistry(source, version Item) *Diagnostic {
	at := source
	if !source.At().File.Override {
		at = version
	}
	return newAt(codes.InvalidValue, at.At(), fmt.Sprintf(
		"The source (%s) is in no registry, so the engine refuses the version (%s). Set version = null in the override.",
		place(source), place(version)))
}

// NotInJSON is for an expression that the engine takes only in native syntax.
func NotInJSON(argument Item) *Diagnostic {
	return newAt(codes.Inexact, argument.At(), fmt.Sprintf(
		"The engine takes an expression for %s only in native syntax, and would refuse the merged JSON. "+
			"Pass --native, or WithNative in Go.", argument))
}
