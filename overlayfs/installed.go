package overlayfs

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
)

// This file checks the modules that "terraform init" has installed. Scanners read
// them, and find them through modules.json, by the name of the call alone.

// checkInstalled returns a diagnostic if the module that is installed for a call does not fit it.
func (g *graph) checkInstalled(c modules.Call) *hcl.Diagnostic {
	if c.Installed.Key == "" {
		return nil
	}
	var isSourceKnown bool
	c.Source, isSourceKnown = g.valueOf(c.Source, c.SourceRange)
	isVersionKnown := true
	if c.Installed.Version != "" {
		c.Version, isVersionKnown = g.valueOf(c.Version, c.VersionRange)
	}
	what, at := mismatch(c.Installed, c.Call)
	switch {
	case what != "":
		return diagnostic.At(hclmerge.CodeStaleModule, at, fmt.Sprintf("The module %.100q was installed %s. "+
			"Trivy follows modules.json, and would scan the old one. Run init again, with the override files in place.", c.Name, what))
	case !isSourceKnown || !isVersionKnown:
		return diagnostic.At(hclmerge.CodeStaleModule, c.SourceRange, fmt.Sprintf("An override can change the source or version of the module %.100q, "+
			"so the installed one may not fit. Build it only from strings, local values and defaults, or run init before each scan and accept this error.", c.Name))
	}
	return nil
}

// valueOf returns the source or the version of a call. Literal is its text, or "" if it is computed. A
// computed value is evaluated only if an override can affect it, and valueOf reports false if that fails.
// The range is that of the argument's name, or else of its block's header.
func (g *graph) valueOf(literal string, at hcl.Range) (value string, ok bool) {
	if literal != "" || len(g.Causes(at)) == 0 {
		return literal, true
	}
	return g.Constant(at)
}

// mismatch says how an installed module does not fit a call, and where, or returns "".
func mismatch(r modules.Installed, call hclmerge.Call) (string, hcl.Range) {
	if call.Source != "" && canonical(call.Source) != canonical(r.Source) {
		return "for another source than it now has", call.SourceRange // A source may hold credentials, so neither is quoted.
	}
	constraint, badConstraint := version.NewConstraint(call.Version)
	installed, badVersion := version.NewVersion(r.Version)
	if badConstraint == nil && badVersion == nil && !constraint.Check(installed) {
		return fmt.Sprintf("at version %.100s, which does not fit %.100q", r.Version, call.Version), call.VersionRange
	}
	return "", hcl.Range{}
}

var (
	// A source may start with a getter, a scheme, a user and the default registry.
	sourcePrefix = regexp.MustCompile(`^(\w+::)?(\w[\w+.-]*://)?([^/@]+@)?(registry\.(terraform\.io|opentofu\.org)/)?`)
	authority    = regexp.MustCompile(`^([^/]*//)?[^/]*`)
	scpColon     = regexp.MustCompile(`^([^/:]+):`)
	gitSuffix    = regexp.MustCompile(`\.git(/|$)`)
	s3Bucket     = regexp.MustCompile(`^([^/]+)\.(s3[\w.-]*\.amazonaws\.com)`)
	s3Host       = regexp.MustCompile(`^s3[\w.-]*\.amazonaws\.com`)
)

// canonical returns one text for all the spellings of a source. The engines record
// it in full: "github.com/a/b" as "git::https://github.com/a/b.git".
func canonical(source string) string {
	source = strings.ReplaceAll(source, `\`, "/")
	if strings.HasPrefix(source, ".") {
		return "./" + path.Clean(source)
	}
	address, query, _ := strings.Cut(source, "?")
	if unescaped, err := url.PathUnescape(address); err == nil {
		address = unescaped
	}
	host := authority.FindString(address)
	address = strings.ToLower(host) + address[len(host):]
	address = sourcePrefix.ReplaceAllString(address, "")
	address = scpColon.ReplaceAllString(address, "$1/") // github.com:a/b
	address = gitSuffix.ReplaceAllString(address, "$1")
	address = s3Bucket.ReplaceAllString(address, "$2/$1") // The bucket moves from the host into the path.
	address = s3Host.ReplaceAllString(address, "s3")
	values, _ := url.ParseQuery(query) // The parameters that are well formed are enough to compare.
	return path.Clean(address) + "?" + values.Encode()
}
