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
	"github.com/tfoverlay/tfoverlay/internal/diagnostic"
)

var errInvalidRoot = errors.New("it is outside the file system")

// diagnosticsOf returns those of one directory.
func (o *overlay) diagnosticsOf(root string, listed *listing) hcl.Diagnostics {
	if listed.err != nil {
		return hcl.Diagnostics{unlisted(root, listed.err)}
	}
	d := o.directory(root, listed)
	diags := d.module.Diagnostics()
	if d.entry.misled.Load() {
		diags = append(diags, unreadable(root, "Listing out of date",
			"This directory was listed while one of its files could not be read, so the listing lacked files of the view. Scan it again."))
	}
	if d.listErr != nil {
		diags = append(diags, unlisted(root, d.listErr))
	} else if late := d.lateFiles(listed.entries, o.opts); len(late) > 0 {
		for _, name := range late {
			diags = append(diags, unreadable(path.Join(root, name), "File came too late",
				"This file appeared after the view had read its directory, so it is shown as it is on disk. Make a new view once all files are written."))
		}
		slices.SortStableFunc(diags, byPlace)
	}
	return diags
}

func unlisted(dir string, err error) *hcl.Diagnostic {
	if !utf8.ValidString(dir) {
		err = errors.New("its name is not UTF-8")
	}
	return unreadable(dir, "Unreadable directory", fmt.Sprintf("This directory cannot be listed: %v. No override file in it is merged.", cause(err)))
}

func unreadable(name, summary, detail string) *hcl.Diagnostic {
	d := diagnostic.In(hclmerge.CodeUnreadable, name, detail)
	d.Summary = summary
	return d
}

func errorsOf(diags hcl.Diagnostics) error {
	return multierror.Append(nil, diags.Errs()...).ErrorOrNil()
}
