package review

import (
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/revision"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// The base of a review is the work tree with the change undone. This file has the exceptions to that rule.

// isSameOnBothSides reports whether the base keeps a file as it is on disk, even though git says that the file has
// changed. Both scans must use the same rules, or their findings would differ for reasons other than the change.
func (r *reviewer) isSameOnBothSides(f revision.File) bool {
	if f.IsUntracked && (names.InDataDir(filepath.ToSlash(f.Path)) || r.rules.IsEquipment(f.Path)) {
		return true
	}
	name := filepath.Base(f.Path)
	if hclmerge.IsConfig(name) || names.IsTfvars(name) { // These files are scanned, even in a directory of rules.
		return false
	}
	return r.rules.Include(f.Path) || r.rules.IsEquipment(f.Path)
}

// planSides plans both twins. The base is planned again if installed modules have to be removed from it.
func (r *reviewer) planSides() error {
	if err := r.completeNamedPaths(); err != nil {
		return err
	}
	var err error
	r.work, err = r.planSide(r.change.Work)
	if err != nil {
		return err
	}
	r.base, err = r.planSide(r.change.Base)
	if err != nil {
		return err
	}
	isTrimmed, err := r.uninstallEditedModules()
	if err != nil || !isTrimmed {
		return err
	}
	r.base, err = r.planSide(r.change.Base)
	return err
}

// completeNamedPaths makes sure that each path on the scanner's command line exists on both sides.
func (r *reviewer) completeNamedPaths() error {
	inv := r.Command
	named := []string{inv.Dir}
	for _, v := range inv.Values(scanner.Scan, scanner.MaybePath, scanner.VarFile) {
		named = append(named, v.Path())
	}
	if err := r.followRenames(named); err != nil {
		return err
	}
	// The scanner's settings may name any tfvars file. An empty placeholder is harmless, because it sets no
	// values.
	for _, f := range r.change.Files {
		if names.IsTfvars(filepath.Base(f.Path)) {
			named = append(named, f.Path)
		}
	}
	for _, p := range named {
		if err := addPlaceholder(r.change.Base, r.change.Work, p); err != nil {
			return err
		}
	}
	// A scan target that the change deletes becomes empty, and so has no findings. A deleted tfvars file gets no
	// placeholder, because naming it is an error.
	for _, v := range inv.Values(scanner.Scan, scanner.MaybePath) {
		if err := addPlaceholder(r.change.Work, r.change.Base, v.Path()); err != nil {
			return err
		}
	}
	return nil
}

// addPlaceholder gives a side an empty file or directory for a path that only the other side has. The scanner
// would refuse a path that does not exist.
func addPlaceholder(side, other *disk.Patch, path string) error {
	if _, err := side.Stat(path); err == nil {
		return nil
	}
	info, err := other.Stat(path)
	if err != nil {
		return nil // Neither side has the path, which the scanner reports.
	}
	resolved, err := side.RealPath(path)
	if err != nil {
		return nil // A file is in the way. The scan of this side fails, and says so.
	}
	if info.IsDir() {
		return side.Mkdir(resolved)
	}
	if filepath.Ext(path) == ".json" {
		return side.WriteFile(resolved, []byte("{}\n"))
	}
	return side.WriteFile(resolved, nil)
}

// uninstallEditedModules removes from the base each installed module whose call the change edits, and reports
// whether it removed any. The installed module is the new version, and a scanner would use it for the old call
// too. Once the module is removed, the scanner fetches the old version.
func (r *reviewer) uninstallEditedModules() (isTrimmed bool, err error) {
	base := r.base.plan
	for _, d := range base.Dirs() {
		manifest := path.Join(d.Name, names.DataDir, modules.Manifest)
		if base.File(manifest) == nil || r.change.Base.IsStaged(base.OnDisk(manifest)) {
			continue // Nothing is installed, or git has the old installation.
		}
		installed, _ := modules.ReadManifest(base.Disk, manifest) // The view reports a broken manifest.
		before := installedCalls(base, d.Name)
		now := installedCalls(r.work.plan, r.renamed(d.Name))
		isEdited := func(m modules.Installed) bool { return now[m.Key] != nil && !slices.Equal(before[m.Key], now[m.Key]) }
		if !slices.ContainsFunc(installed, isEdited) {
			continue
		}
		if err := r.uninstall(d.Name, installed, isEdited); err != nil {
			return false, err
		}
		isTrimmed = true
	}
	return isTrimmed, nil
}

// uninstall removes the edited modules of one root module from the base, and from the base's manifest. For a
// scanner that cannot fetch modules, each stays in the manifest as an empty directory.
func (r *reviewer) uninstall(root string, installed []modules.Installed, isEdited func(modules.Installed) bool) error {
	base := r.base.plan
	manifest := path.Join(root, names.DataDir, modules.Manifest)
	kept := []modules.Installed{{Dir: "."}}
	for _, m := range installed {
		if !isEdited(m) {
			kept = append(kept, m)
			continue
		}
		dir, _ := base.NameOf(disk.From(base.Root, m.DirFrom(root)))
		if !plan.Under(path.Dir(manifest), dir) {
			continue // The manifest also lists local modules, which must stay.
		}
		r.change.Base.Replace(base.OnDisk(dir))
		if r.base.twin.Tool.NeedsInstalled {
			kept = append(kept, m)
			if err := r.change.Base.Mkdir(base.OnDisk(dir)); err != nil {
				return err
			}
		}
	}
	text, err := json.Marshal(map[string][]modules.Installed{"Modules": kept})
	if err != nil {
		return err
	}
	return r.change.Base.WriteFile(base.OnDisk(manifest), text)
}

// A release is the source and version that a module call asks for.
type release struct{ source, version string }

// installedCalls maps the manifest key of each module that is installed for a root module to the chain of calls
// that leads to the module, with the outermost call first. The whole chain matters, because a new version of an
// outer module may call different inner modules.
func installedCalls(p *plan.Plan, root string) map[string][]release {
	chains := map[string][]release{}
	for _, c := range p.Follow(root) {
		if key := c.Installed.Key; key != "" {
			outer := chains[strings.TrimSuffix(key, "."+c.Name)]
			chains[key] = slices.Concat(outer, []release{{c.Source, c.Version}})
		}
	}
	return chains
}
