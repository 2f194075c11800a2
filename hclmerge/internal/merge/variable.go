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

// A declaration has the arguments of one variable block that bear on its value. Each is
// nil if the block lacks it.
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

// A variable is what the engine knows of one, after it has merged some of its blocks.
type variable struct {
	constraint eval.Constraint // with the base's optional(T, d) values, always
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
	for _, step := range steps {
		ok = ok && overrideVariable(r, &v, step)
	}
	if !ok {
		return
	}
	shown := v.written
	if typ := mergedItem(b.base, "type"); typ != nil && !b.base.Holds(typ) {
		shown = graftOptionals(r, typ, v)
	}
	if def := mergedItem(b.base, "default"); def != nil {
		rewriteDefault(r, def, v, shown)
	}
}

// decodeVariable reads one block by itself, as the engine does first.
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
	if v.value, err = r.Eval.Fit(v.value, v.written, d.def.Value); err != nil {
		reportMisfit(r, err, diag.InOwnBlock)
		return v, false
	}
	return v, checkNullable(r, v, d.def)
}

func overrideVariable(r *reader.Reader, v *variable, d declaration) bool {
	own, ok := decodeVariable(r, d)
	if !ok {
		return false
	}
	blamed := d.nullable
	if d.nullable != nil {
		v.nullable = own.nullable
	}
	misfit := diag.NewDefault
	if d.typ != nil {
		v.constraint.Type, v.written, blamed = own.written.Type, own.written, d.typ
		misfit = diag.NewType
	}
	if d.def != nil {
		v.value, v.from, blamed = own.value, d.def, d.def
	}
	if v.from == nil || blamed == nil {
		return true
	}
	var err *expr.Error
	if v.value, err = r.Eval.Convert(v.value, v.constraint.Type, v.from.Value); err != nil {
		if !err.Budget {
			err.At = blamed.Value
		}
		reportMisfit(r, err, misfit)
		return false
	}
	if d.def == nil && d.nullable != nil {
		blamed = d.nullable
	}
	return checkNullable(r, *v, blamed)
}

func reportMisfit(r *reader.Reader, err *expr.Error, step diag.Misfit) {
	if err.Budget {
		r.Diags.Add(err.Diagnostic())
	} else {
		r.Diags.Add(diag.DefaultMisfit(err.At, step, err.Reason))
	}
}

func checkNullable(r *reader.Reader, v variable, blamed *tree.Node) bool {
	if !v.nullable && v.value.IsNull() {
		r.Diags.Add(diag.NullDefault(blamed.Value))
		return false
	}
	return true
}

// graftOptionals gives an override's type the optional(T, d) values of the base,
// since the engine never replaces those. It returns the type in the view.
func graftOptionals(r *reader.Reader, typ *tree.Node, v variable) eval.Constraint {
	graft := r.Eval.Graft(v.written, v.constraint.Defaults, typ.Value)
	shown := v.written
	if graft.Text.File != nil {
		if grafted, err := r.Eval.Constraint(graft.Text); err != nil {
			graft.Lost = true
		} else {
			typ.Computed, shown = graft.Text, grafted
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

// rewriteDefault rewrites def if, under the type shown, it would give another
// value than the engine has.
func rewriteDefault(r *reader.Reader, def *tree.Node, v variable, shown eval.Constraint) {
	want, err := r.Eval.Fit(v.value, v.constraint, def.Value)
	if err != nil && !err.Budget {
		// Only one of the base's optional values can fail here.
		reportMisfit(r, err, diag.WithOptionals)
		return
	}
	var written cty.Value
	if err == nil {
		written, err = r.Eval.Evaluate(def.Value, def.Mode)
	}
	if err == nil {
		written, err = r.Eval.Fit(written, shown, def.Value)
	}
	switch {
	case err != nil && err.Budget:
		r.Diags.Add(err.Diagnostic())
		return
	case err == nil && written.RawEquals(want):
		return
	}
	text, gives, failure := r.Eval.Spell(want, shown, def.Value)
	if failure != nil && failure.Budget {
		r.Diags.Add(failure.Diagnostic())
		return
	}
	if failure == nil && (err != nil || !gives.RawEquals(written)) {
		def.Computed = text
	}
	if failure != nil || !gives.RawEquals(want) {
		r.Diags.Add(diag.NoExactDefault(def, want.Type().FriendlyName()))
	}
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
		if other := mergedItem(b.base, name); other != nil && lang.IsTrue(&r.Eval, other) && !b.inOneBlock(constant, other) {
			r.Diags.Add(diag.BesideConst(other, constant))
		}
	}
}
