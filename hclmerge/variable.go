package hclmerge

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/eval"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A declaration is what one block says of a variable's value. Any may be nil.
type declaration struct{ typ, def, nullable *tree.Node }

func (m *merger) declaration(block *tree.Node, sc scope) (d declaration) {
	for _, n := range m.items(block, sc) {
		switch _, group := sc.classify(n); group {
		case meta("type"):
			d.typ = n
		case meta("default"):
			d.def = n
		case meta("nullable"):
			d.nullable = n
		}
	}
	return d
}

// A variable is what the engine holds of one after some of its blocks.
type variable struct {
	constraint eval.Constraint // with the base's optional(T, d) values, always
	written    eval.Constraint // the last type as it is written
	value      cty.Value       // the default, if from is set
	from       *tree.Node      // the argument that the default came from
	nullable   bool
}

// settleVariable replays the engine's merge of a variable, which converts the
// default at each step, and rewrites the type and default where their plain
// text would give other values.
func settleVariable(m *merger, b merged) {
	var steps []declaration
	for _, block := range b.overrides {
		steps = append(steps, m.declaration(block, b.scope))
	}
	if !slices.ContainsFunc(steps, func(d declaration) bool { return d != declaration{} }) {
		return
	}
	v, ok := m.decodeVariable(m.declaration(b.base, b.scope))
	for _, step := range steps {
		ok = ok && m.overrideVariable(&v, step)
	}
	if !ok {
		return
	}
	shown := v.written
	if typ := now(b.base, "type"); typ != nil && !holds(b.base, typ) {
		shown = m.settleType(typ, v)
	}
	if def := now(b.base, "default"); def != nil {
		m.settleDefault(def, v, shown)
	}
}

// decodeVariable reads one block by itself, as the engine does first.
func (m *merger) decodeVariable(d declaration) (v variable, ok bool) {
	v = variable{written: eval.Any, from: d.def, nullable: true}
	var err *expr.Error
	if d.typ != nil {
		v.written, err = m.eval.Constraint(d.typ.Value)
	}
	if err == nil && d.def != nil {
		v.value, err = m.eval.Evaluate(d.def.Value, d.def.Mode)
	}
	if err != nil {
		m.reportValue(err)
		return v, false
	}
	v.constraint = v.written
	if d.nullable != nil {
		value, err := m.constant(d.nullable, cty.Bool)
		v.nullable = err != nil || value.True()
	}
	if d.def == nil {
		return v, true
	}
	if v.value, err = m.eval.Fit(v.value, v.written, d.def.Value); err != nil {
		m.reportMisfit(err, "This default does not fit the type in its own block, which the engine checks before any override")
		return v, false
	}
	return v, m.checkNullable(v, d.def)
}

func (m *merger) overrideVariable(v *variable, d declaration) bool {
	own, ok := m.decodeVariable(d)
	if !ok {
		return false
	}
	blamed := d.nullable
	if d.nullable != nil {
		v.nullable = own.nullable
	}
	misfit := "The default that this override sets does not fit the variable's type"
	if d.typ != nil {
		v.constraint.Type, v.written, blamed = own.written.Type, own.written, d.typ
		misfit = "The type that this override sets does not fit the variable's default, as converted to the type before it"
	}
	if d.def != nil {
		v.value, v.from, blamed = own.value, d.def, d.def
	}
	if v.from == nil || blamed == nil {
		return true
	}
	var err *expr.Error
	if v.value, err = m.eval.Convert(v.value, v.constraint.Type, v.from.Value); err != nil {
		if !err.Budget {
			err.At = blamed.Value
		}
		m.reportMisfit(err, misfit)
		return false
	}
	if d.def == nil && d.nullable != nil {
		blamed = d.nullable
	}
	return m.checkNullable(*v, blamed)
}

func (m *merger) reportMisfit(err *expr.Error, what string) {
	if err.Budget {
		m.reportValue(err)
	} else {
		m.report(invalidDefault, err.At, sentence(what+": "+err.Reason)+" Change the type or the default.")
	}
}

func (m *merger) checkNullable(v variable, blamed *tree.Node) bool {
	if !v.nullable && v.value.IsNull() {
		m.report(invalidDefault, blamed.Value, "With this, the variable has a null default and nullable = false. Change one of them.")
		return false
	}
	return true
}

// settleType gives an override's type the optional(T, d) values of the base,
// since the engine never replaces those. It returns the type in the view.
func (m *merger) settleType(typ *tree.Node, v variable) eval.Constraint {
	graft := m.eval.Graft(v.written, v.constraint.Defaults, typ.Value)
	shown := v.written
	if graft.Text.File != nil {
		if grafted, err := m.eval.Constraint(graft.Text); err != nil {
			graft.Lost = true
		} else {
			typ.Computed, shown = graft.Text, grafted
		}
	}
	if graft.Stripped {
		m.report(noEffect, typ.Header, m.engine()+" fills in a caller's optional attributes from the base's type, and never from an override's. "+
			"The d of optional(T, d) here applies only to a default in this block. Put it in the base's type.")
	}
	if graft.Lost {
		m.report(inexact, typ.Header, "The engine still applies the base's optional(T, d) values to what callers pass, "+
			"and this type has no place to write them all. Change the type in the base instead.")
	}
	return shown
}

// settleDefault rewrites def if, under the type shown, it would give another
// value than the engine has.
func (m *merger) settleDefault(def *tree.Node, v variable, shown eval.Constraint) {
	want, err := m.eval.Fit(v.value, v.constraint, def.Value)
	if err != nil && !err.Budget {
		// Only one of the base's optional values can fail here.
		m.reportMisfit(err, "This default, with the base's optional(T, d) values filled in, does not fit the type that an override sets")
		return
	}
	var written cty.Value
	if err == nil {
		if written, err = m.eval.Evaluate(def.Value, def.Mode); err == nil {
			written, err = m.eval.Fit(written, shown, def.Value)
		}
	}
	switch {
	case err != nil && err.Budget:
		m.reportValue(err)
		return
	case err == nil && written.RawEquals(want):
		return
	}
	text, gives, failure := m.eval.Spell(want, shown, def.Value)
	if failure != nil && failure.Budget {
		m.reportValue(failure)
		return
	}
	if failure == nil && (err != nil || !gives.RawEquals(written)) {
		def.Computed = text
	}
	if failure != nil || !gives.RawEquals(want) {
		m.report(inexact, def.Header, fmt.Sprintf(
			"The engine has converted this default to %s by an earlier type, and no literal gives just that under the last one. "+
				"The view has the same contents, but loses which are lists, maps, sets or typed nulls. Override the default along with the type.",
			want.Type().FriendlyName()))
	}
}

// checkConst warns of a pair that the engine refuses only within one block.
func checkConst(m *merger, b merged) {
	constant := now(b.base, "const")
	if constant == nil || !m.isTrue(constant) {
		return
	}
	for _, name := range []string{"sensitive", "ephemeral"} {
		if other := now(b.base, name); other != nil && m.isTrue(other) && !b.together(constant, other) {
			m.report(inexact, other.Header, fmt.Sprintf(
				"The engine takes %s together with const (%s) only from different files, and would refuse the merged text. Remove one of them.",
				other, place(constant.Header)))
		}
	}
}
