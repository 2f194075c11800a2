package overlayfs

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"
	"syscall"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/codes"
)

// This file checks the modules that "terraform init" has installed. Scanners read
// them, and find them through modules.json, by the name of the call alone.

const (
	dataDir  = ".terraform"
	manifest = dataDir + "/modules/modules.json"
)

// checkInstalled checks the modules that are installed for a root module.
func (w *walk) checkInstalled(root string) {
	name := path.Join(root, manifest)
	records, d := readManifest(w.base, name)
	if d != nil {
		w.diags = append(w.diags, d)
	}
	byKey := map[string]hclmerge.Installed{}
	for _, r := range records {
		r.Dir = installedDir(root, r)
		byKey[r.Key] = r
		if r.Key != "" && w.mayRead(r.Dir) {
			w.installed = append(w.installed, r.Dir)
		}
	}
	if len(byKey) > 0 {
		w.checkCalls(root, "", byKey)
	}
}

func readManifest(base fs.FS, name string) ([]hclmerge.Installed, *hcl.Diagnostic) {
	var text []byte
	info, err := fs.Stat(base, name)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err == nil && !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case err == nil:
		text, _, err = readUpTo(base, name, maxText)
	}
	const remedy = "The installed modules are not checked. Run init again."
	if err != nil {
		return nil, unreadable(name, "Unreadable file", fmt.Sprintf("This file cannot be read: %v. %s", cause(err), remedy))
	}
	records, err := hclmerge.ParseInstalled(text)
	if err != nil {
		return nil, codes.Syntax.In(name, fmt.Sprintf("This is %v. %s", err, remedy))
	}
	return records, nil
}

// checkCalls holds the calls in a directory, and those of the modules that they
// lead to, against their records. Prefix starts their keys.
func (w *walk) checkCalls(dir, prefix string, records map[string]hclmerge.Installed) {
	for call := range w.callsIn(dir) {
		r, installed := records[prefix+call.Name]
		if !installed {
			continue
		}
		if what, at := mismatch(r, call); what != "" {
			w.reportStale(call.Name, what, at)
		} else if w.mayRead(r.Dir) {
			delete(records, r.Key) // However often it is declared, once is enough.
			w.checkCalls(r.Dir, r.Key+".", records)
		}
	}
}

func (w *walk) reportStale(name, what string, at hcl.Range) {
	if origin, err := w.origin(at); err == nil {
		at = origin
	}
	w.diags = append(w.diags, codes.StaleModule.At(at, fmt.Sprintf("The module %.100q was installed %s. Trivy follows modules.json, and would scan the old one. "+
		"Run init again, with the override files in place.", name, what)))
}

// mismatch says how an installed module does not fit a call, and where, or returns "".
func mismatch(r hclmerge.Installed, call hclmerge.Call) (string, hcl.Range) {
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
	address = sourcePrefix.ReplaceAllString(strings.ToLower(host)+address[len(host):], "")
	address = gitSuffix.ReplaceAllString(scpColon.ReplaceAllString(address, "$1/"), "$1")
	address = s3Host.ReplaceAllString(s3Bucket.ReplaceAllString(address, "$2/$1"), "s3")
	values, _ := url.ParseQuery(query) // What it can read will do.
	return path.Clean(address) + "?" + values.Encode()
}
