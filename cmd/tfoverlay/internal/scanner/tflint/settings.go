package tflint

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsimple"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// readSettings adds the tfvars files and the directory of plugins that tflint's settings name for one
// directory that it lints.
func readSettings(inv *scanner.Invocation, dir string) {
	for _, variable := range []string{"TFLINT_PLUGIN_DIR", "TFLINT_OPA_POLICY_DIR"} {
		if plugins := inv.Getenv(variable); plugins != "" {
			inv.Imply(scanner.Settings, disk.From(dir, plugins))
		}
	}
	var settings struct {
		Config *struct {
			PluginDir string   `hcl:"plugin_dir,optional"`
			Variables []string `hcl:"variables,optional"`
			VarFiles  []string `hcl:"varfile,optional"`
			Rest      hcl.Body `hcl:",remain"`
		} `hcl:"config,block"`
		Rest hcl.Body `hcl:",remain"`
	}
	file := disk.From(dir, inv.Last("--config", ".tflint.hcl"))
	text := disk.ReadRegular(file)
	if text == nil {
		return
	}
	if err := hclsimple.Decode(file, text, nil, &settings); err != nil {
		return // tflint reports the error itself.
	}
	if settings.Config == nil {
		return
	}
	if len(settings.Config.Variables) > 0 {
		inv.NeedsEveryModule = true
	}
	if settings.Config.PluginDir != "" {
		inv.Imply(scanner.Settings, disk.From(dir, settings.Config.PluginDir))
	}
	for _, values := range settings.Config.VarFiles {
		inv.Imply(scanner.VarFile, disk.From(dir, values))
	}
}

// readSettingsBelow calls readSettings for each directory below the one that tflint starts in. With --recursive,
// tflint looks in every directory for its settings and for each relative --var-file.
func readSettingsBelow(inv *scanner.Invocation) {
	top := inv.Path(inv.Last("--chdir", "."))
	varFiles := inv.Texts("--var-file")
	// Errors are ignored, because tflint itself reports a directory that cannot be read.
	_ = filepath.WalkDir(top, func(dir string, e fs.DirEntry, err error) error {
		if err != nil || !e.IsDir() || dir == top {
			return nil
		}
		if strings.HasPrefix(e.Name(), ".") {
			return fs.SkipDir
		}
		readSettings(inv, dir)
		for _, file := range varFiles {
			inv.Imply(scanner.VarFile, disk.From(dir, file))
		}
		return nil
	})
}

// IsRule implements [scanner.RuleFinder]. tflint looks for its settings and plugins in each
// directory that it lints.
func (Scanner) IsRule(inv *scanner.Invocation, path string) bool {
	top, _ := disk.RealPath(inv.Path(inv.Last("--chdir", ".")))
	name, isInside := disk.Within(top, path)
	if !isInside {
		return false
	}
	elements := strings.Split(name, "/")
	if inv.Shallow {
		elements = elements[:1]
	}
	names := []string{".tflint.hcl", ".tflint.json", ".tflint.d", inv.Last("--config", "")}
	return slices.ContainsFunc(elements, func(element string) bool { return slices.Contains(names, element) })
}
