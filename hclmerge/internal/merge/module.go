package merge

import (
	"regexp"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
)

var (
	// registryForm matches [host/]namespace/name/provider[//directory].
	registryForm = regexp.MustCompile(`^([^/@.][^/@]*\.[^/@]+/)?[\w-]+/[\w-]+/[0-9a-z]+(//[^?]*)?$`)
	gitHost      = regexp.MustCompile(`(?i)^(github\.com|bitbucket\.org)/`)
)

func isInRegistry(source string) bool {
	return registryForm.MatchString(source) && !gitHost.MatchString(source)
}

// checkVersion reports a version that is left beside a source which has none.
// That is the usual mistake in trying a local copy of a module.
func checkVersion(r *reader, b mergedBlock) {
	source, version := mergedItem(b.base, "source"), mergedItem(b.base, "version")
	if source == nil || version == nil || !source.InOverride() && !version.InOverride() {
		return
	}
	// A computed source may be in a registry, and a computed version may be null.
	address, constraint := lang.Text(lang.Expression(source)), lang.Text(lang.Expression(version))
	if address != "" && constraint != "" && !isInRegistry(address) {
		r.diags.Add(diag.VersionWithoutRegistry(source, version))
	}
}
