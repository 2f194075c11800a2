package overlayfs

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"unicode/utf8"

	"github.com/hashicorp/go-multierror"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

var errInvalidRoot = errors.New("it is outside the file system")

// diagnosticsOf returns the diagnostics of one directory, given a fresh listing of it.
func (o *overlay) diagnosticsOf(root string, listed *listing) hcl.Diagnostics {
	if listed.err != nil {
		return hcl.Diagnostics{unlisted(root, listed.err)}
	}
	d := o.directory(root, listed)
	diags := d.module.Diagnostics()
	for i, found := range diags {
		if hclmerge.CodeOf(found) == hclmerge.CodeUnreadable {
			diags[i] = causedBy(d.errorAt(found.Subject.Filename), found)
		}
	}
	if d.entry.misled.Load() {
		diags = append(diags, unreadable(root, "Listing out of date",
			"This directory was listed while one of its files could not be read, so the listing lacked files of the view. Scan it again."))
	}
	if d.listErr != nil {
		return append(diags, unlisted(root, d.listErr))
	}
	late := d.lateFiles(listed.entries, o.opts)
	for _, name := range late {
		diags = append(diags, unreadable(path.Join(root, name), "File came too late",
			"This file appeared after the view had read its directory, so it is shown as it is on disk. "+
				"Make a new view once all files are written."))
	}
	if len(late) > 0 {
		slices.SortStableFunc(diags, byPlace)
	}
	return diags
}

// unlisted returns the error for a directory that cannot be listed.
func unlisted(dir string, err error) *hcl.Diagnostic {
	reason := unwrapPathError(err).Error()
	if !utf8.ValidString(dir) {
		reason = "its name is not UTF-8"
	}
	detail := fmt.Sprintf("This directory cannot be listed: %s. No override file in it is merged.", reason)
	return causedBy(err, unreadable(dir, "Unreadable directory", detail))
}

func unreadable(name, summary, detail string) *hcl.Diagnostic {
	d := diagnostic.In(hclmerge.CodeUnreadable, name, detail)
	d.Summary = summary
	return d
}

// A baseFailure is the Extra of a diagnostic that an error of the base has caused. It wraps the code.
type baseFailure struct {
	code hclmerge.Code
	err  error
}

// UnwrapDiagnosticExtra returns the code, as [hcl.DiagnosticExtraUnwrapper] asks.
func (f baseFailure) UnwrapDiagnosticExtra() any { return f.code }

// causedBy keeps an error of the base, if there is one, in a diagnostic. It returns the diagnostic.
func causedBy(err error, d *hcl.Diagnostic) *hcl.Diagnostic {
	if err != nil {
		d.Extra = baseFailure{hclmerge.CodeOf(d), err}
	}
	return d
}

// errorsOf returns the errors among some diagnostics as one error, or nil.
func errorsOf(diags hcl.Diagnostics) error {
	list := multierror.Append(nil, diags.Errs()...).ErrorOrNil()
	var causes []error
	for _, d := range diags {
		if failure, ok := d.Extra.(baseFailure); ok {
			causes = append(causes, failure.err)
		}
	}
	if causes == nil {
		return list
	}
	return &causedError{list, causes}
}

// A causedError is a list of diagnostics, with the errors of the base behind them. An [*hcl.Diagnostic]
// cannot wrap an error itself.
type causedError struct {
	list   error
	causes []error
}

func (e *causedError) Error() string   { return e.list.Error() }
func (e *causedError) Unwrap() []error { return append([]error{e.list}, e.causes...) }
