package trivy

import (
	"crypto/md5"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/audit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
)

// Trivy downloads each remote module that is not installed, and no view merges what it downloads. Few
// remote modules have override files, so we look at what it has fetched, and fail only for those that do.

// cacheDir is where Trivy keeps the modules that it has downloaded, within the temporary directory.
const cacheDir = ".aqua/cache"

// A cache is a private place for the modules that Trivy fetches. In the cache that it shares with earlier
// scans, we could not tell which modules it has used. And of two scans that fetch one module at once,
// each may read it while the other has removed it.
type cache struct {
	twin            *twin.Twin
	private, shared string // both are "" if no call is remote
}

// newCache gives Trivy's command a cache within temp. That has a link to each module of the shared cache
// that has no override files, so that only the others are fetched again.
func newCache(t *twin.Twin, cmd *exec.Cmd, temp string) *cache {
	if !slices.ContainsFunc(t.Plan.Calls(), isRemote) {
		return &cache{}
	}
	c := &cache{t, filepath.Join(temp, cacheDir), filepath.Join(os.TempDir(), cacheDir)}
	cmd.Env = append(cmd.Env, "TMPDIR="+temp, "TMP="+temp)
	// If any of this fails, Trivy only fetches more.
	_ = os.MkdirAll(c.private, 0o700)
	entries, _ := os.ReadDir(c.shared)
	for _, e := range entries {
		module, _ := filepath.Abs(filepath.Join(c.shared, e.Name()))
		if overrideIn(module) == "" {
			_ = os.Symlink(module, filepath.Join(c.private, e.Name()))
		}
	}
	return c
}

func isRemote(call hclmerge.Call) bool {
	_, isLocal := modules.Local("", call.Source)
	return !isLocal
}

func overrideIn(dir string) string { return disk.Find(os.DirFS(dir), hclmerge.IsOverride) }

// finish returns an error for each fetched module that has override files, once Trivy has ended. It
// leaves the other modules in the shared cache, as Trivy would have.
func (c *cache) finish() (diags hcl.Diagnostics) {
	if c.private == "" {
		return nil
	}
	if !c.twin.Tool.IsOn("--tf-exclude-downloaded-modules") {
		diags = c.checkOverrides()
	}
	entries, _ := os.ReadDir(c.private)
	for _, e := range entries {
		module := filepath.Join(c.private, e.Name())
		if e.IsDir() && overrideIn(module) == "" {
			// If either step fails, the module is only fetched again.
			_ = os.MkdirAll(c.shared, 0o750)
			_ = os.Rename(module, filepath.Join(c.shared, e.Name()))
		}
	}
	return diags
}

func (c *cache) checkOverrides() (diags hcl.Diagnostics) {
	isCalled := map[string]bool{} // by entry of the cache
	for _, call := range c.twin.Plan.Calls() {
		if c.hasOverrides(call, map[string]bool{}, isCalled) {
			detail := fmt.Sprintf("The scanner fetched the module %q itself%s", call.Name, audit.InitRemedy)
			diags = append(diags, diagnostic.At(hclmerge.CodeOutsideView, call.SourceRange, detail))
		}
	}
	entries, _ := os.ReadDir(c.private)
	for _, e := range entries {
		file := overrideIn(filepath.Join(c.private, e.Name()))
		if file != "" && !isCalled[e.Name()] { // The source of its call is computed.
			diags = append(diags, diagnostic.New(hclmerge.CodeOutsideView, "The scanner fetched a module that has "+file+audit.InitRemedy))
		}
	}
	return diags
}

// hasOverrides reports whether Trivy has fetched a module for a call, and that module or any that it
// calls has an override file. It adds the entries of the cache that it looks into to isCalled.
func (c *cache) hasOverrides(call hclmerge.Call, seen, isCalled map[string]bool) bool {
	entry, within := placeInCache(call.Source, call.Version)
	dir := filepath.Join(c.private, entry, within)
	if _, err := os.Stat(dir); err != nil || seen[dir] {
		return false
	}
	seen[dir] = true
	isCalled[entry] = true
	module := plan.ModuleOnDisk(nil, dir)
	found := module.Override() != ""
	for _, inner := range module.Calls() {
		if c.hasOverrides(inner, seen, isCalled) {
			found = true
		}
	}
	return found
}

// sourceParts matches a source that names a directory within a package. The groups are the package,
// that directory, and the package's query.
var sourceParts = regexp.MustCompile(`^([^?]*?[^:/])//([^?]*)(.*)$`)

// placeInCache returns the entry of the cache that has the module for a call, and the module's directory
// within that entry.
func placeInCache(source, version string) (entry, dir string) {
	if parts := sourceParts.FindStringSubmatch(source); parts != nil {
		source = parts[1] + parts[3]
		dir = parts[2]
	}
	return fmt.Sprintf("%x", md5.Sum([]byte(source+":"+version))), dir
}
