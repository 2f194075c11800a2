package overlayfs

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/go-multierror"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

var errInvalidRoot = errors.New(`a path in an fs.FS is "." or like "a/b", with no "./", ".." or slash at either end`)

func (o *overlay) diagnostics(root string) hcl.Diagnostics {
	listed, err := fs.ReadDir(o.base, root)
	if err != nil {
		return hcl.Diagnostics{unlisted(root, err)}
	}
	d := o.directory(root, listed, nil)
	diags := d.module.Diagnostics()
	if d.listErr != nil {
		diags = append(diags, unlisted(root, d.listErr))
	}
	for _, e := range listed {
		if e.IsDir() && !strings.HasPrefix(e.Name(), ".") {
			diags = append(diags, o.diagnostics(path.Join(root, e.Name()))...)
		}
	}
	return diags
}

func unlisted(dir string, err error) *hcl.Diagnostic {
	if !utf8.ValidString(dir) {
		err = errors.New("its name is not UTF-8")
	}
	return &hcl.Diagnostic{
		Severity: hcl.DiagError,
		Summary:  "Unreadable directory",
		Detail:   fmt.Sprintf("This directory cannot be listed: %v. No override file in it is merged.", cause(err)),
		Subject:  &hcl.Range{Filename: dir, Start: hcl.InitialPos, End: hcl.InitialPos},
		Extra:    hclmerge.Code("unreadable"),
	}
}

func errorsOf(diags hcl.Diagnostics) error {
	return multierror.Append(nil, diags.Errs()...).ErrorOrNil()
}
