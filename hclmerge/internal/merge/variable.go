package merge

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/eval"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A declaration has the arguments of one variable block that affect the variable's value:
// type, default and nullable. A field is nil if the block lacks that argument.
type declaration struct{ typ, def, nullable *tree.Node }

func declarationIn(r *reader.Reader, block *tree.Node, sc reader.Scope) (d declaration) {
	for _, n := range r.Items(block, sc) {
		switch sc.GroupOf(n) {
		case tree.Meta("type"):
			d.typ = n
		case tree.Meta("default"):
			d.def = n
		case tree.Meta("nullable"):
			d.nullable = n
		}
	}
	return d
}

// A variable is the engine's state for an input variable, after it has merged some of the
// variable's blocks.
type variable struct {
	constraint eval.Constraint // the last type, but always with the base's optional(T, d) values
	written    eval.Constraint // the last type as it is written
	value      cty.Value       // the default, if from is set
	from       *tree.Node      // the argument that the default came from
	nullable   bool
}

// convertDefault replays the engine's merge of a variable, which converts the
// default at each step, and rewrites the type and default where their plain
// text would give other values.
func convertDefault(r *reader.Reader, b mergedBlock) {
	var steps []declaration
	for _, block := range b.overrides {
		steps = append(steps, declarationIn(r, block, b.scope))
	}
	if !slices.ContainsFunc(steps, func(d declaration) bool { return d != declaration{} }) {
		return
	}
	v, ok := decodeVariable(r, declarationIn(r, b.base, b.scope))
	if !ok {
		return
	}
	for _, step := range steps {
		if ok := overrideVariable(r, &v, step); !ok {
			return
		}
	}
	shown := v.written
	if typ := mergedItem(b.base, "type"); typ != nil && !b.base.Holds(typ) {
		shown = graftOptionals(r, typ, v)
	}
	if def := mergedItem(b.base, "default"); def != nil {
		rewriteDefault(r, def, v, shown)
	}
}

// decodeVariable reads one variable block by itself, as the engine does before it merges.
// If the block is invalid, decodeVariable reports the fault and returns false.
func decodeVariable(r *reader.Reader, d declaration) (v variable, ok bool) {
	v = variable{written: eval.Any, from: d.def, nullable: true}
	var err *expr.Error
	if d.typ != nil {
		v.written, err = r.Eval.Constraint(d.typ.Value)
	}
	if err == nil && d.def != nil {
		v.value, err = r.Eval.Evaluate(d.def.Value, d.def.Mode)
	}
	if err != nil {
		r.Diags.Add(err.Diagnostic())
		return v, false
	}
	v.constraint = v.written
	if d.nullable != nil {
		value, err := lang.Constant(&r.Eval, d.nullable, cty.Bool)
		v.nullable = err != nil || value.True()
	}
	if d.def == nil {
		return v, true
	}
	v.value, err = r.Eval.Fit(v.value, v.written, d.def.Value)
	if err != nil {
		reportMisfit(r, err, diag.InOwnBlock)
		return v, false
	}
	return v, checkNullable(r, v, d.def)
}

// overrideVariable applies one override block to v, and converts the default to the type
// so far. If the engine would refuse the result, it reports the fault and returns false.
func overrideVariable(r *reader.Reader, v *variable, d declaration) bool {
	own, ok := decodeVariable(r, d)
	if !ok {
		return false
	}
	// blamed is the argument that a diagnostic points to. The default is preferred to the
	// type, and the type to nullable.
	var blamed *tree.Node
	misfit := diag.NewDefault
	if d.nullable != nil {
		v.nullable = own.nullable
		blamed = d.nullable
	}
	if d.typ != nil {
		v.constraint.Type = own.written.Type
		v.written = own.written
		blamed = d.typ
		misfit = diag.NewType
	}
	if d.def != nil {
		v.value = own.value
		v.from = d.def
		blamed = d.def
	}
	if v.from == nil || blamed == nil {
		return true // There is no default, or this block changes nothing that affects it.
	}
	var err *expr.Error
	v.value, err = r.Eval.Convert(v.value, v.constraint.Type, v.from.Value)
	if err != nil {
		if !err.Budget {
			err.At = blamed.Value
		}
		reportMisfit(r, err, misfit)
		return false
	}
	if d.def == nil && d.nullable != nil {
		blamed = d.nullable // For a null default, nullable is more to blame than the type.
	}
	return checkNullable(r, *v, blamed)
}

// reportMisfit reports a default that does not fit its type, or that costs too much to convert.
func reportMisfit(r *reader.Reader, err *expr.Error, step diag.Misfit) {
	if err.Budget {
		r.Diags.Add(err.Diagnostic())
	} else {
		r.Diags.Add(diag.DefaultMisfit(err.At, step, err.Reason))
	}
}

// checkNullable returns false, and reports an error at blamed, if v has a null default but
// is not nullable.
func checkNullable(r *reader.Reader, v variable, blamed *tree.Node) bool {
	if !v.nullable && v.value.IsNull() {
		r.Diags.Add(diag.NullDefault(blamed.Value))
		return false
	}
	return true
}

// graftOptionals gives an override's type the optional(T, d) values of the base,
// since the engine never replaces those values. It returns the type that the view shows.
func graftOptionals(r *reader.Reader, typ *tree.Node, v variable) eval.Constraint {
	graft := r.Eval.Graft(v.written, v.constraint.Defaults, typ.Value)
	shown := v.written
	if graft.Text.File != nil {
		if grafted, err := r.Eval.Constraint(graft.Text); err != nil {
			graft.Lost = true
		} else {
			typ.Computed = graft.Text
			shown = grafted
		}
	}
	if graft.Stripped {
		r.Diags.Add(diag.OptionalsIgnored(typ, r.Dialect.String()))
	}
	if graft.Lost {
		r.Diags.Add(diag.OptionalsLost(typ))
	}
	return shown
}

// rewriteDefault rewrites the default def if its text, under the type that the view shows,
// would give another value than the engine has. For example, "007" that was converted to a
// number and then to a string is rewritten as "7".
func rewriteDefault(r *reader.Reader, def *tree.Node, v variable, shown eval.Constraint) {
	want, err := r.Eval.Fit(v.value, v.constraint, def.Value)
	if err != nil {
		// The default already has the type, so a misfit must be in the base's optional values.
		reportMisfit(r, err, diag.WithOptionals)
		return
	}

	written, err := valueAsWritten(r, def, shown)
	if err != nil && err.Budget {
		r.Diags.Add(err.Diagnostic())
		return
	}
	writtenFits := err == nil
	if writtenFits && written.RawEquals(want) {
		return
	}

	text, rewritten, err := r.Eval.Spell(want, shown, def.Value)
	if err != nil && err.Budget {
		r.Diags.Add(err.Diagnostic())
		return
	}
	if err != nil {
		r.Diags.Add(diag.NoExactDefault(def, want.Type().FriendlyName()))
		return
	}
	// Keep the user's text if the new text would give the same value.
	if !writtenFits || !rewritten.RawEquals(written) {
		def.Computed = text
	}
	if !rewritten.RawEquals(want) {
		r.Diags.Add(diag.NoExactDefault(def, want.Type().FriendlyName()))
	}
}

// valueAsWritten returns the value that the text of a default gives under a type.
func valueAsWritten(r *reader.Reader, def *tree.Node, typ eval.Constraint) (cty.Value, *expr.Error) {
	value, err := r.Eval.Evaluate(def.Value, def.Mode)
	if err != nil {
		return value, err
	}
	return r.Eval.Fit(value, typ, def.Value)
}

// checkConst warns of const beside ephemeral or sensitive. The engine refuses that pair
// only in one block, so it accepts the files but would refuse the merged text.
func checkConst(r *reader.Reader, b mergedBlock) {
	constant := mergedItem(b.base, "const")
	if constant == nil || !lang.IsTrue(&r.Eval, constant) {
		return
	}
	names := []string{"ephemeral"}
	if r.Dialect != modfile.OpenTofu {
		names = append(names, "sensitive")
	}
	for _, name := range names {
		other := mergedItem(b.base, name)
		if other != nil && lang.IsTrue(&r.Eval, other) && !b.inOneBlock(constant, other) {
			r.Diags.Add(diag.BesideConst(other, constant))
		}
	}
}
