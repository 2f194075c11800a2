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

// Trivy downloads each remote module that is not installed, and the overrides in such a download are not merged.
// Few remote modules have override files, so the audit looks at the downloads afterwards, and fails only for a
// module that has override files.

// cacheDir is where Trivy keeps the modules that it has downloaded, within the temporary directory.
const cacheDir = ".aqua/cache"

// A cache is a private directory for the modules that Trivy fetches. Trivy's usual cache is shared with other
// scans, which causes two problems. The shared cache does not show which modules this scan used. And if two scans
// fetch the same module at once, one may remove the module while the other reads it.
type cache struct {
	twin            *twin.Twin
	private, shared string // both are "" if no call is remote
}

// newCache creates a private cache within temp, and changes the environment of cmd so that Trivy uses it. The
// private cache gets a symlink to each module of the shared cache that has no override files, so that only the
// modules with override files are fetched again.
func newCache(t *twin.Twin, cmd *exec.Cmd, temp string) *cache {
	if !slices.ContainsFunc(t.Plan.Calls(), isRemote) {
		return &cache{}
	}
	c := &cache{twin: t, private: filepath.Join(temp, cacheDir), shared: filepath.Join(os.TempDir(), cacheDir)}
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

// overrideIn returns the name of an override file in or below dir, or "" if there is none.
func overrideIn(dir string) string { return disk.Find(os.DirFS(dir), hclmerge.IsOverride) }

// finish must be called after Trivy has ended. It returns an error for each fetched module that has override
// files. It moves the other modules to the shared cache, where Trivy would have left them.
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

// checkOverrides returns an error for each call whose fetched module has override files, and for each such module
// that no known call leads to.
func (c *cache) checkOverrides() (diags hcl.Diagnostics) {
	isCalled := map[string]bool{} // by entry of the cache
	for _, call := range c.twin.Plan.Calls() {
		hasOverrides := c.visitCall(call, map[string]bool{}, isCalled)
		if hasOverrides {
			detail := fmt.Sprintf("The scanner fetched the module %q itself%s", call.Name, audit.InitRemedy)
			diags = append(diags, diagnostic.At(hclmerge.CodeOutsideView, call.SourceRange, detail))
		}
	}
	entries, _ := os.ReadDir(c.private)
	for _, e := range entries {
		file := overrideIn(filepath.Join(c.private, e.Name()))
		if file != "" && !isCalled[e.Name()] { // The module was fetched for a call whose source is computed.
			detail := "The scanner fetched a module that has " + file + audit.InitRemedy
			diags = append(diags, diagnostic.New(hclmerge.CodeOutsideView, detail))
		}
	}
	return diags
}

// visitCall looks into the module that Trivy has fetched for a call, and into the modules which that module calls.
// It reports whether any of these modules has an override file. It adds each cache entry that it visits to
// isCalled, and each directory to seen.
func (c *cache) visitCall(call hclmerge.Call, seen, isCalled map[string]bool) (hasOverrides bool) {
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
		// Every call is visited, even after an override is found, so that isCalled is complete.
		foundInner := c.visitCall(inner, seen, isCalled)
		found = found || foundInner
	}
	return found
}

// sourceParts matches a source that names a directory within a package, such as
// "git::https://host/repo//modules/a?ref=v1". The groups are the package, the directory ("modules/a"), and the
// query ("?ref=v1").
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
