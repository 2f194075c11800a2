package overlayfs

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// MapDiagnostics returns copies of diags whose Subject and Context are places on disk. Use it on what
// hcl reports while it parses or evaluates files of the view, under their names in the view.
//
// A range that is not in the view stays as it is, and so do the view's own diagnostics, which are on
// disk already. A Context must hold its Subject. If on disk it does not, as when a block is in one file
// and its argument in an override, the Context becomes the same range as the Subject. A place that the
// text of a message names is not mapped.
func (f *FS) MapDiagnostics(diags hcl.Diagnostics) hcl.Diagnostics {
	return mapDiagnostics(diags, f.Origin)
}

// MapDiagnostics is like [FS.MapDiagnostics].
func (a *Afero) MapDiagnostics(diags hcl.Diagnostics) hcl.Diagnostics {
	return mapDiagnostics(diags, a.Origin)
}

func mapDiagnostics(diags hcl.Diagnostics, origin func(hcl.Range) (hcl.Range, error)) hcl.Diagnostics {
	if diags == nil {
		return nil
	}
	mapped := make(hcl.Diagnostics, len(diags))
	for i, d := range diags {
		if d != nil {
			mapped[i] = mapDiagnostic(*d, origin)
		}
	}
	return mapped
}

func mapDiagnostic(d hcl.Diagnostic, origin func(hcl.Range) (hcl.Range, error)) *hcl.Diagnostic {
	isOnDisk := hclmerge.CodeOf(&d) != ""
	move := func(r *hcl.Range) *hcl.Range {
		if r == nil {
			return nil
		}
		onDisk, err := origin(*r)
		if err != nil || isOnDisk {
			return r.Ptr()
		}
		return &onDisk
	}
	heldSubject := holds(d.Context, d.Subject)
	d.Subject = move(d.Subject)
	d.Context = move(d.Context)
	if heldSubject && !holds(d.Context, d.Subject) {
		d.Context = d.Subject.Ptr()
	}
	return &d
}

func holds(outer, inner *hcl.Range) bool {
	if outer == nil || inner == nil || outer.Filename != inner.Filename {
		return false
	}
	return outer.Start.Byte <= inner.Start.Byte && inner.End.Byte <= outer.End.Byte
}
