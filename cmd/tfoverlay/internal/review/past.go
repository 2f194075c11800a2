package review

import (
	"path"
	"slices"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// A configuration file that git ignores, such as a generated file, is the same on both sides. Git cannot say what
// the file held before the change, so a finding that depends on the file "has no past". In the work tree such a
// finding is always new, and in the base it excuses nothing.

// splitByPast divides the findings of a side into those that have a past and those that do not.
func (s *side) splitByPast(findings []Finding) (with, without []Finding) {
	tracer := locate.OfTwin(s.twin)
	tracer.CountsRepeats = true
	hasIgnoredOverride := false
	for name := range s.ignored {
		hasIgnoredOverride = hasIgnoredOverride || hclmerge.IsOverride(path.Base(name))
	}
	hasPast := func(f Finding) bool {
		if slices.ContainsFunc(f.files, func(name string) bool { return s.ignored[name] }) {
			return false
		}
		if s.isUnknown(f.At.Filename) || s.isUnknown(f.Root) {
			return false
		}
		if !hasIgnoredOverride {
			return true
		}
		return !slices.ContainsFunc(tracer.Causes(f.At), func(c locate.Cause) bool { return s.ignored[c.Filename] })
	}
	for _, f := range findings {
		if hasPast(f) {
			with = append(with, f)
		} else {
			without = append(without, f)
		}
	}
	return with, without
}

// isUnknown reports whether a name is among the unknown files of a side, or below one of them.
func (s *side) isUnknown(name string) bool {
	return slices.ContainsFunc(s.unknown, func(target string) bool { return plan.Under(target, name) })
}

// ignoredConfiguration returns the names of the configuration files of a side that git ignores. A
// symlink counts if git ignores it or its target. Installed modules do not count.
func (r *reviewer) ignoredConfiguration(s *side) map[string]bool {
	isIgnored := func(name string) bool {
		file := s.plan.OnDisk(name)
		return r.change.Ignores(file) && !s.plan.Patch.Replaces(file) && !r.isInstalled(s, name)
	}
	ignored := map[string]bool{}
	for _, d := range s.plan.Dirs() {
		primaries := s.plan.Primaries(d.Name)
		if len(primaries) == 0 {
			continue
		}
		// Resolving a name is slow, so it is done only for each directory and each symlink.
		realDir, _ := s.plan.NameOf(s.plan.OnDisk(d.Name))
		for _, primary := range primaries {
			for _, name := range s.plan.Sources(primary) {
				entry := path.Join(realDir, path.Base(name))
				target := entry
				if s.plan.Patch.IsSymlink(s.plan.OnDisk(name)) {
					target, _ = s.plan.NameOf(s.plan.OnDisk(name))
				}
				if isIgnored(entry) || isIgnored(target) {
					ignored[name] = true
				}
			}
		}
	}
	return ignored
}

// isInstalled reports whether a name is in a module that the engine or the scanner has downloaded.
func (r *reviewer) isInstalled(s *side, name string) bool {
	return names.InDataDir(name) || r.rules.IsEquipment(s.plan.OnDisk(name))
}

// unknownTargets returns the files and directories that the scanner is told to scan, and in which git knows no
// file. Examples are a Terraform plan that the CI job has written, and a directory of another repository.
func (r *reviewer) unknownTargets(s *side) []string {
	return slices.DeleteFunc(s.twin.Names(scanner.Scan), func(name string) bool {
		return r.change.KnowsAnyIn(s.plan.OnDisk(name))
	})
}
