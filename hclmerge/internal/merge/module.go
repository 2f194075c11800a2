package merge

import (
	"regexp"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
)

// notInRegistry matches the sources that can have no version.
var notInRegistry = regexp.MustCompile(`^(\.\.?)?[/\\]|::|://|^git@|^github\.com/|^bitbucket\.org/`)

// checkVersion reports a version that is left beside a source which has none.
// That is the usual mistake in trying a local copy of a module.
func checkVersion(r *reader, b mergedBlock) {
	source, version := mergedItem(b.base, "source"), mergedItem(b.base, "version")
	if source == nil || version == nil || !source.InOverride() && !version.InOverride() {
		return
	}
	if notInRegistry.MatchString(lang.Text(lang.Expression(source))) && lang.Text(lang.Expression(version)) != "" {
		r.diags.Add(diag.VersionWithoutRegistry(source, version))
	}
}
