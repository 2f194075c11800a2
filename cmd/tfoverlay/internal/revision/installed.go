package revision

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/internal/modules"
)

// AddInstalled gives each directory of the checkout the modules that are installed for it in the work
// tree, less those whose calls differ. Git has none of them. What fails here is missing from the
// base, which then excuses less.
func (c *Checkout) AddInstalled() {
	for name := range c.opened {
		work, base := filepath.Join(c.top, name), c.path(name)
		manifest := path.Join(modules.DataDir, modules.Manifest)
		installed, _ := modules.ReadManifest(os.DirFS(work), manifest)
		_, isTracked := c.entries[path.Join(name, path.Dir(manifest))]
		if len(installed) == 0 || isTracked || c.entries[name] == nil || os.CopyFS(filepath.Join(base, path.Dir(manifest)), os.DirFS(filepath.Join(work, path.Dir(manifest)))) != nil {
			continue
		}
		before, now := sourcesIn(base), sourcesIn(work)
		installed = slices.DeleteFunc(installed, func(m modules.Installed) bool {
			differs := before[m.Key] != now[m.Key]
			if dir := m.DirFrom("."); differs && strings.HasPrefix(dir, path.Dir(manifest)+"/") {
				_ = disk.Remove(filepath.Join(base, dir))
			}
			return differs
		})
		text, _ := json.Marshal(map[string][]modules.Installed{"Modules": append(installed, modules.Installed{Dir: "."})}) // It has only strings.
		_ = os.WriteFile(filepath.Join(base, manifest), text, 0o600)
	}
}

// sourcesIn returns, by the key of each module that is installed for a directory, the source and
// version of its call and of each call on the way there.
func sourcesIn(dir string) map[string]string {
	p, sources := plan.ModuleOnDisk(dir), map[string]string{}
	root, _ := p.NameOf(dir)
	for _, c := range p.Follow(root) {
		if key := c.Installed.Key; key != "" {
			sources[key] = fmt.Sprint(sources[strings.TrimSuffix(key, "."+c.Name)], []string{c.Source, c.Version})
		}
	}
	return sources
}
