package audit

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/diagnostic"
	"github.com/tfoverlay/tfoverlay/internal/modules"
)

// This file looks at the modules that a scanner has downloaded for itself, which no view merges.
// Few remote modules have override files, so to fail for each that is not installed would be needless.

// A Cache is a private place for the modules that a scanner fetches. In the one that it shares with
// earlier scans, we could not tell which of them it has used. And of two scans that fetch one module
// at once, each may read it while the other has removed it.
type Cache struct {
	twin            *twin.Twin
	private, shared string
}

// NewCache gives the scanner's command a cache within temp. That has a link to each module of the
// shared cache that has no override files, so that only the others are fetched again.
func NewCache(t *twin.Twin, cmd *exec.Cmd, temp string) *Cache {
	c := &Cache{twin: t}
	isRemote := func(call hclmerge.Call) bool { _, isLocal := modules.Local("", call.Source); return !isLocal }
	if t.Tool.Fetches == nil || !slices.ContainsFunc(t.Plan.Calls(), isRemote) {
		return c
	}
	c.private, c.shared = filepath.Join(temp, t.Tool.Fetches.Dir), filepath.Join(os.TempDir(), t.Tool.Fetches.Dir)
	cmd.Env = append(cmd.Env, "TMPDIR="+temp, "TMP="+temp)
	// If any of this fails, the scanner only fetches more.
	_ = os.MkdirAll(c.private, 0o700)
	entries, _ := os.ReadDir(c.shared)
	for _, e := range entries {
		if module, _ := filepath.Abs(filepath.Join(c.shared, e.Name())); disk.Find(os.DirFS(module), hclmerge.IsOverride) == "" {
			_ = os.Symlink(module, filepath.Join(c.private, e.Name()))
		}
	}
	return c
}

// Diagnostics returns an error for each fetched module that has override files, once the scanner has
// ended. It leaves the others in the shared cache, as the scanner would have.
func (c *Cache) Diagnostics() (diags hcl.Diagnostics) {
	const remedy = ", and read it without its overrides. Run terraform init first, and do not have the scanner skip .terraform."
	t, explained := c.twin, map[string]bool{}
	for _, v := range t.Tool.Values(tool.Download) {
		name, _ := t.Stat(v)
		if file := disk.Find(os.DirFS(t.Path(name)), hclmerge.IsOverride); file != "" {
			diags = append(diags, diagnostic.In(hclmerge.CodeOutsideView, path.Join(name, file), "The scanner downloaded the module that has this file"+remedy))
		}
	}
	if c.private == "" {
		return diags
	}
	for _, call := range t.Plan.Calls() {
		if t.Tool.Fetches.IsScanned && c.hasOverrides(call, map[string]bool{}, explained) {
			diags = append(diags, diagnostic.At(hclmerge.CodeOutsideView, call.SourceRange, fmt.Sprintf("The scanner fetched the module %q itself%s", call.Name, remedy)))
		}
	}
	entries, _ := os.ReadDir(c.private)
	for _, e := range entries {
		module := filepath.Join(c.private, e.Name())
		switch file := disk.Find(os.DirFS(module), hclmerge.IsOverride); {
		case file == "" && e.IsDir():
			_ = errors.Join(os.MkdirAll(c.shared, 0o750), os.Rename(module, filepath.Join(c.shared, e.Name()))) // Or it is fetched again.
		case file != "" && t.Tool.Fetches.IsScanned && !explained[e.Name()]: // Its source is computed.
			diags = append(diags, diagnostic.New(hclmerge.CodeOutsideView, "The scanner fetched a module that has "+file+remedy))
		}
	}
	return t.Plan.WithoutAccepted(diags)
}

// hasOverrides reports whether the scanner has fetched a module for a call, and that or any that it
// calls has an override file. It adds the entries of the cache that it looks into to explained.
func (c *Cache) hasOverrides(call hclmerge.Call, seen, explained map[string]bool) (found bool) {
	entry, within := c.twin.Tool.Fetches.Place(call.Source, call.Version)
	dir := filepath.Join(c.private, entry, within)
	if _, err := os.Stat(dir); err != nil || seen[dir] {
		return false
	}
	seen[dir], explained[entry] = true, true
	module := plan.ModuleOnDisk(nil, dir)
	for _, inner := range module.Calls() {
		found = c.hasOverrides(inner, seen, explained) || found
	}
	return found || module.Override() != ""
}
