package review

import (
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/revision"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// A reach says which modules a change affects. A module counts as affected if there is any doubt, since a needless
// scan costs seconds, but a missed scan can hide a hole.
type reach struct {
	// isAffected has an entry for each module of either side.
	isAffected map[string]bool
	// callees maps each module to the modules that it calls or has installed, on either side.
	callees plan.Graph
	// hasUnresolvedCall says that some call leads to a module that we cannot name without evaluating it.
	hasUnresolvedCall bool
}

// isModule reports whether either side scans a module in a directory, affected or not.
func (r *reach) isModule(dir string) bool {
	_, ok := r.isAffected[dir]
	return ok
}

// findReach works out which modules the change affects.
func (r *reviewer) findReach() *reach {
	found := &reach{isAffected: map[string]bool{}, callees: plan.Graph{}}
	var affected []string
	for _, s := range r.sides() {
		for _, d := range s.plan.Dirs() {
			if !s.hasModule(d.Name) {
				continue
			}
			found.isAffected[d.Name] = false
			found.callees.AddCallees(s.plan, d)
			if slices.ContainsFunc(d.Calls, plan.IsUnresolved) && !r.isInstalled(s, d.Name) {
				found.hasUnresolvedCall = true
				affected = append(affected, d.Name)
			}
		}
		for name := range s.ignored {
			affected = append(affected, path.Dir(name))
		}
	}
	changesValues := r.changesSharedValues()
	readable := r.changedFileKinds()
	for dir := range found.isAffected {
		if changesValues || r.isEditedModule(dir) || r.work.isUnknown(dir) || readable.areReadBy(r.work, dir) {
			affected = append(affected, dir)
		}
	}
	maps.Copy(found.isAffected, found.callees.Reversed().Reachable(affected))
	return found
}

// isEditedModule reports whether a module's configuration, or a tfvars file that Terraform loads for the module,
// differs between the sides. A module also counts as edited if a changed symlink makes one of its calls lead
// elsewhere.
func (r *reviewer) isEditedModule(dir string) bool {
	isOfModule := func(file string) bool { return hclmerge.IsConfig(file) || names.IsAutoTfvars(file) }
	for _, s := range r.sides() {
		if slices.ContainsFunc(s.namesIn(dir, isOfModule), r.differs) {
			return true
		}
	}
	if !r.base.plan.Lists(dir) || !r.work.plan.Lists(dir) {
		return false // Only one side calls the module, and the other has not read it.
	}
	return !slices.Equal(r.base.plan.LocalCallees(dir), r.work.plan.LocalCallees(dir))
}

// differs reports whether a name leads to different files on the two sides. It compares only where the files are
// stored, since both sides read an unchanged file from the same place on disk.
func (r *reviewer) differs(name string) bool {
	before, _ := r.change.Base.Locate(r.base.plan.OnDisk(name)) // The location of a missing file is "".
	now, _ := r.change.Work.Locate(r.work.plan.OnDisk(name))
	return before != now
}

// changesSharedValues reports whether the change touches a tfvars file that may be for any module.
func (r *reviewer) changesSharedValues() bool {
	isShared := func(f revision.File) bool {
		file := filepath.Base(f.Path)
		return names.IsTfvars(file) && !names.IsAutoTfvars(file)
	}
	if slices.ContainsFunc(r.change.Files, isShared) {
		return true
	}
	// The value of a flag that we do not know may be such a file too.
	for _, v := range r.work.twin.Tool.Values(scanner.VarFile, scanner.MaybePath) {
		_, info := r.work.twin.Stat(v)
		if info != nil && !info.IsDir() && r.differs(nameOf(v.Path())) {
			return true
		}
	}
	return false
}

// withholdUnaffected leaves out of both twins the configuration that no affected module needs.
func (r *reviewer) withholdUnaffected() {
	if r.reach.hasUnresolvedCall || r.work.twin.Tool.NeedsEveryModule {
		return
	}
	var wanted []string
	for dir, isAffected := range r.reach.isAffected {
		if isAffected || r.rules.IsEquipment(r.work.plan.OnDisk(dir)) {
			wanted = append(wanted, dir)
		}
	}
	for _, s := range r.sides() {
		for _, name := range s.twin.Names(scanner.Scan, scanner.MaybePath) {
			if hclmerge.IsConfig(path.Base(name)) { // The scanner would refuse a file that is missing.
				wanted = append(wanted, path.Dir(name))
			}
		}
	}
	isKept := r.reach.callees.Reachable(wanted)
	for dir := range r.reach.isAffected {
		for _, s := range r.sides() {
			if d := s.plan.Dir(dir); d != nil {
				d.IsWithheld = !isKept[dir]
			}
		}
	}
}

// counts reports whether a finding takes part in the review. A Terraform finding is left out if its root module is
// known and is not affected.
func (r *reviewer) counts(f Finding) bool {
	if !f.IsTerraform || !hclmerge.IsConfig(path.Base(f.At.Filename)) {
		return true
	}
	if !f.isRootSure || !r.reach.isModule(f.Root) {
		return true
	}
	return r.reach.isAffected[f.Root]
}

// countRoots returns how many root modules the change affects, and how many there are. A deleted root module is
// counted, and a renamed root module is counted once.
func (r *reviewer) countRoots() (affected, all int) {
	roots := r.roots(r.work)
	for dir := range r.roots(r.base) {
		if !r.work.hasModule(r.renamed(dir)) {
			roots[dir] = true
		}
	}
	for dir := range roots {
		if r.reach.isAffected[dir] {
			affected++
		}
	}
	return affected, len(roots)
}

// roots returns the modules of a side that no module calls, and that are not installed.
func (r *reviewer) roots(s *side) map[string]bool {
	roots := map[string]bool{}
	var called []string
	for dir := range r.reach.isAffected {
		resolved, _ := s.plan.NameOf(s.plan.OnDisk(dir))
		if s.hasModule(dir) && resolved == dir && !r.isInstalled(s, dir) {
			roots[dir] = true
			called = append(called, s.plan.LocalCallees(dir)...)
		}
	}
	for _, dir := range called {
		delete(roots, dir)
	}
	return roots
}
