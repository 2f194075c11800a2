package review

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// notJudged returns a warning for each edit whose effect the two scans cannot show.
func (r *reviewer) notJudged() hcl.Diagnostics {
	diags := slices.Concat(r.editedRules(), r.editedLeftOut())
	if !r.work.twin.Tool.OnlySecrets {
		diags = slices.Concat(diags, r.editedUntfvarsFilesRead(), r.editedUnloadedCalls(), r.editedUnparsed())
	}
	return r.work.plan.WithoutAccepted(diags)
}

// changedRules returns the changed files that both scans have used as rules. It leaves out the
// untracked files in a directory of rules, since those are the checks and plugins that a job fetches.
func (r *reviewer) changedRules() (changed []string) {
	for _, f := range r.change.NotUndone {
		if f.IsUntracked && r.isFetchedByJob(f.Path) {
			continue
		}
		changed = append(changed, nameOf(f.Path))
	}
	return changed
}

// isFetchedByJob reports whether an untracked file of rules is taken for a check or a plugin that the CI job
// has fetched. Files in a directory of rules, or in .terraform, count as fetched. An ignore list does not.
func (r *reviewer) isFetchedByJob(file string) bool {
	return !r.rules.IncludeByName(file) || names.InDataDir(filepath.ToSlash(file))
}

// editedRules warns of each file of rules that the change edits.
func (r *reviewer) editedRules() (diags hcl.Diagnostics) {
	for _, name := range r.changedRules() {
		diags = append(diags, diagnostic.In(hclmerge.CodeNotJudged, name,
			"The change edits the scanner's rules. "+
				"Both scans use the new rules, so they cannot show what this edit hides. Review it yourself."))
	}
	return diags
}

// editedFiles returns the wanted files whose text the change edits, by their names in the work tree. It follows
// symlinks in the affected modules. A file that is only renamed does not count as edited.
func (r *reviewer) editedFiles(isWanted func(file string) bool) []string {
	nameInBase := map[string]string{}
	var candidates []string
	for _, f := range r.change.Files {
		candidates = append(candidates, nameOf(f.Path))
	}
	for dir, isAffected := range r.reach.isAffected {
		if isAffected {
			candidates = append(candidates, r.work.namesIn(dir, isWanted)...)
		}
	}
	for _, name := range candidates {
		if !isWanted(path.Base(name)) {
			continue
		}
		// A renamed file is a candidate under both its names, and the old name must win.
		newName := r.renamedFile(name)
		if newName != name || nameInBase[name] == "" {
			nameInBase[newName] = name
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(nameInBase)), func(name string) bool {
		return bytes.Equal(r.base.plan.TextOnDisk(nameInBase[name]), r.work.plan.TextOnDisk(name))
	})
}

// editedLeftOut warns of each edited override file that the setting "without" hides from the scans.
func (r *reviewer) editedLeftOut() (diags hcl.Diagnostics) {
	for _, name := range r.editedOverrides {
		isLeftOut := slices.ContainsFunc(r.sides(), func(s *side) bool {
			_, err := fs.Lstat(s.plan.Disk, name)
			return err != nil && s.plan.Hides(name)
		})
		if isLeftOut {
			diags = append(diags, diagnostic.In(hclmerge.CodeNotJudged, name,
				`The change edits this override file, which --without or the setting "without" leaves out of both scans. `+
					"Review it yourself."))
		}
	}
	return diags
}

// editedUntfvarsFilesRead warns of each edited tfvars file that the scanner does not read. It skips the tfvars files of
// a module that is not scanned, or that the change deletes.
func (r *reviewer) editedUntfvarsFilesRead() (diags hcl.Diagnostics) {
	isRead := r.tfvarsFilesRead()
	for _, name := range r.editedFiles(names.IsTfvars) {
		dir := path.Dir(name)
		isScanned := r.reach.isModule(dir)
		hasConfiguration := func(s *side) bool { return len(s.namesIn(dir, hclmerge.IsConfig)) > 0 }
		isOfUnscannedModule := !isScanned && slices.ContainsFunc(r.sides(), hasConfiguration)
		isDeletedWithModule := isScanned && !r.work.hasModule(dir)
		resolved, _ := r.work.plan.NameOf(r.work.plan.OnDisk(name))
		if !isRead[name] && !isRead[resolved] && !isOfUnscannedModule && !isDeletedWithModule {
			diags = append(diags, diagnostic.In(hclmerge.CodeNotJudged, name,
				"The change edits this tfvars file, which the scanner does not read. "+
					"Name it on the scanner's command line, or review it yourself."))
		}
	}
	return diags
}

// tfvarsFilesRead returns the tfvars files that the scanner reads on either side, and the targets of those
// that are symlinks.
func (r *reviewer) tfvarsFilesRead() map[string]bool {
	isRead := map[string]bool{}
	for _, s := range r.sides() {
		read := slices.Clone(s.varFiles)
		for dir, isAffected := range r.reach.isAffected {
			if isAffected && !s.twin.Tool.SkipsTfvars {
				read = append(read, s.namesIn(dir, names.IsAutoTfvars)...)
			}
		}
		for _, name := range read {
			resolved, _ := s.plan.NameOf(s.plan.OnDisk(name))
			isRead[r.renamedFile(name)] = true
			isRead[r.renamedFile(resolved)] = true
		}
	}
	return isRead
}

// editedUnparsed warns of each edited file that the scanner could parse on neither side.
func (r *reviewer) editedUnparsed() (diags hcl.Diagnostics) {
	inBase := r.base.unparsed()
	for _, name := range r.work.unparsed() {
		if name != "" && slices.Contains(inBase, name) && r.differs(name) {
			diags = append(diags, diagnostic.In(hclmerge.CodeNotJudged, name,
				"The change edits this file, which the scanner could not parse before and cannot parse now. Review it yourself."))
		}
	}
	return diags
}

// editedUnloadedCalls warns of each edited module call that leads to a module which the scanner could
// not load, directly or through other modules.
func (r *reviewer) editedUnloadedCalls() (diags hcl.Diagnostics) {
	isUnloaded := r.work.unloadedCalls()
	leadsToUnloaded := func(call modules.Call) bool {
		if isUnloaded(call) {
			return true
		}
		return call.To != "" && slices.ContainsFunc(r.work.callsFrom(call.To), isUnloaded)
	}
	for _, dir := range slices.Sorted(maps.Keys(r.reach.isAffected)) {
		if !r.reach.isAffected[dir] || !r.work.hasModule(dir) || r.isInstalled(r.work, dir) {
			continue
		}
		for _, call := range r.work.callsFrom(dir) {
			if call.From == dir && leadsToUnloaded(call) && r.isCallEdited(dir, call.Name) {
				diags = append(diags, diagnostic.At(hclmerge.CodeNotJudged, call.SourceRange, fmt.Sprintf(
					"The change edits the call of the module %q, and the scanner could not load that module, or one that it calls. "+
						"Install the module or let the scanner download it, or review the edit yourself.", call.Name)))
			}
		}
	}
	return diags
}

// isCallEdited reports whether the module block with a name, in a directory of the work tree, differs from the
// base in more than comments and layout.
func (r *reviewer) isCallEdited(dir, name string) bool {
	before := r.base.module(r.formerName(dir)).byAddress["module."+name]
	now := r.work.module(dir).byAddress["module."+name]
	return before.Essence() != now.Essence()
}

// unloadedCalls returns a function that reports whether the scanner has failed to load a call's module.
func (s *side) unloadedCalls() func(modules.Call) bool {
	type block struct{ dir, address string }
	atPlace := map[block]bool{}
	var messages []string
	r := s.newReader()
	for _, failure := range s.report.Unloaded {
		if origin, ok := s.scan.Locator.Locate(reported(failure.Call)); ok {
			name, _ := r.itemAt(failure.Call)
			atPlace[block{path.Dir(origin.Filename), name}] = true
		}
		messages = append(messages, failure.Message)
	}
	return func(call modules.Call) bool {
		if call.IsLocal {
			return call.To == ""
		}
		isNamed := func(message string) bool { return call.Source != "" && strings.Contains(message, " "+call.Source) }
		return atPlace[block{call.From, "module." + call.Name}] || slices.ContainsFunc(messages, isNamed)
	}
}
