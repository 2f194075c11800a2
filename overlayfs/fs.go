// Package overlayfs shows a tree of Terraform modules as Terraform sees it: with
// override files merged into the files that they override, and then hidden.
//
//	view := overlayfs.New(os.DirFS("infra"))
//
// Give the view to any parser in place of the file system under it, the base.
// Every directory is a module of its own. Nothing is read until it is asked
// for, nothing is ever written, and a file that no override touches is served
// byte for byte.
//
// Trouble with merging never fails an Open, because scanners tend to skip a file
// that they cannot open and then report a clean scan. Call [FS.Validate] or
// [FS.Diagnostics] to learn of such trouble.
//
// The view is not a snapshot. A directory's overrides are fixed when it is first
// touched, and a merged file when it is first read; other files are read from
// the base each time. To see later changes, make a new view. A call to the base
// that failed is tried again, until text of that directory has been served.
package overlayfs

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

var (
	_ fs.ReadDirFS  = (*FS)(nil)
	_ fs.ReadFileFS = (*FS)(nil)
	_ fs.StatFS     = (*FS)(nil)
	_ fs.ReadLinkFS = (*FS)(nil)
	_ fs.SubFS      = (*FS)(nil)
)

// An Option adjusts a view.
type Option func(*hclmerge.Options)

// WithDialect chooses whose rules the merge follows, and hides the files that this
// engine does not read. [hclmerge.Dialect] says what happens without it.
func WithDialect(d hclmerge.Dialect) Option {
	return func(o *hclmerge.Options) { o.Dialect = d }
}

// WithSchemas gives provider schemas, which settle whether a name is an argument
// or a block where the text does not. Without them the merge guesses, and warns.
func WithSchemas(s *hclmerge.Schemas) Option {
	return func(o *hclmerge.Options) { o.Schemas = s }
}

// WithNative serves every primary as native text in a file that ends in ".tf",
// whether or not anything overrides it. That is the one form that every scanner
// reads: Trivy sees no nested block in JSON, and Checkov no .tofu file.
//
// So cdk.tf.json is served as cdk.tf.json.tf, and [FS.Origin] leads back to it.
// Listing a directory then reads its JSON primaries, since a file that cannot be
// converted keeps its name.
func WithNative() Option {
	return func(o *hclmerge.Options) {
		o.Native = true
		o.OriginalSyntax = false
	}
}

// WithOriginalSyntax keeps each primary's name and syntax. It is for a program that
// expects the shape of JSON, such as a policy.
//
// Without it, a JSON primary is served as by [WithNative] if a native override changes
// one of its resource, data or provider blocks. Trivy misreads such a block in JSON, and
// would miss what it finds in the override file on disk.
func WithOriginalSyntax() Option {
	return func(o *hclmerge.Options) {
		o.Native = false
		o.OriginalSyntax = true
	}
}

// An FS is the view of an [fs.FS]. It is safe for concurrent use if its base is.
type FS struct {
	// Trivy formats an FS hundreds of times to make keys for its caches. If the FS is inside a wrapper,
	// fmt does not call String, and prints the fields. For a pointer it prints only the address, so the
	// large and changing overlay must stay behind a pointer.
	overlay *overlay
	id      uint64
	dir     string // its root, as a path in the base
}

// views counts the views that have been made, to give each an id.
var views atomic.Uint64

// New returns the view of base. It does no I/O.
func New(base fs.FS, opts ...Option) *FS {
	return &FS{newOverlay(base, opts), views.Add(1), "."}
}

// checked checks that name is a valid path, and calls do with the matching path in the base.
func checked[T any](f *FS, op, name string, do func(string) (T, error)) (none T, err error) {
	if !fs.ValidPath(name) {
		return none, &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	result, err := do(path.Join(f.dir, name))
	if err != nil && f.dir != "." {
		err = pathError(op, name, err)
	}
	return result, err
}

// within turns a path in the base into one in f.
func (f *FS) within(name string) string {
	if name == f.dir {
		return "."
	}
	return strings.TrimPrefix(name, f.dir+"/")
}

// mayRead reports whether a path in the base is in f.
func (f *FS) mayRead(name string) bool {
	return fs.ValidPath(name) && (f.dir == "." || f.within(name) != name)
}

// Sub returns the view of a directory, as an *FS that shares what f has merged.
// Its paths are relative to dir.
func (f *FS) Sub(dir string) (fs.FS, error) {
	return checked(f, "sub", dir, func(dir string) (fs.FS, error) { return &FS{f.overlay, views.Add(1), dir}, nil })
}

// Open opens a file or directory of the view. A merged file is also an
// [io.Seeker] and an [io.ReaderAt].
func (f *FS) Open(name string) (fs.File, error) { return checked(f, "open", name, f.overlay.open) }

// ReadFile returns the contents of a file of the view.
func (f *FS) ReadFile(name string) ([]byte, error) {
	return checked(f, "open", name, f.overlay.readFile)
}

// ReadDir lists a directory of the view, in order of name. It reads the
// directory's override files and the JSON primaries that it may have to convert, and
// no other primary until its Info is asked for.
func (f *FS) ReadDir(name string) ([]fs.DirEntry, error) {
	return checked(f, "readdir", name, f.overlay.readDir)
}

// Stat describes a file of the view. A merged file has its true size, the newest
// time of its sources, and only the permissions that all of them have.
func (f *FS) Stat(name string) (fs.FileInfo, error) { return checked(f, "stat", name, f.overlay.stat) }

// Lstat is like Stat, but does not follow a symlink. There is one exception. If a symlink has the name of a
// configuration file and leads to a file, it is a regular file in the view, since it is merged for the
// directory that holds the symlink.
func (f *FS) Lstat(name string) (fs.FileInfo, error) {
	return checked(f, "lstat", name, f.overlay.lstat)
}

// ReadLink returns the destination of a link in the view.
func (f *FS) ReadLink(name string) (string, error) {
	return checked(f, "readlink", name, f.overlay.readLink)
}

// reported returns the clean form of a path that a tool or a person has spelled, such as
// "./x", "x/" or Checkov's "/x". The methods of [fs.FS] must refuse those, but the other methods accept them.
func reported(name string) string { return path.Clean("./" + filepath.ToSlash(name)) }

// Diagnostics returns the errors and warnings of the directory root, of its subdirectories, and of the
// local modules that they call, wherever in f those are. It skips hidden subdirectories and symlinks to
// directories. The diagnostics are in order of directory, file and place, and point at the files on disk.
// [hclmerge.CodeOf] gives the code of each.
//
// Scanners read installed modules too. For each module that modules.json lists for a call, Diagnostics
// returns only the errors after which a scan may miss an override.
func (f *FS) Diagnostics(root string) hcl.Diagnostics {
	if !fs.ValidPath(reported(root)) {
		return hcl.Diagnostics{unlisted(root, errInvalidRoot)}
	}
	return renameDiagnostics(f.overlay.diagnostics(path.Join(f.dir, reported(root)), f.mayRead), f.within)
}

// Explain says which file wins, for each item that an override sets in root and its subdirectories. It
// skips hidden subdirectories and symlinks to directories. It leaves out what could not be merged, so call
// [FS.Validate] too.
func (f *FS) Explain(root string) []hclmerge.Change {
	if !fs.ValidPath(reported(root)) {
		return nil
	}
	return renameChanges(f.overlay.explain(path.Join(f.dir, reported(root)), f.mayRead), f.within)
}

// Validate returns nil if [FS.Diagnostics] has no errors. Otherwise [errors.As] finds a
// *multierror.Error in the result, in which each error is an [*hcl.Diagnostic]. If a call to the
// base has failed, [errors.Is] finds the base's error too, such as [fs.ErrPermission].
func (f *FS) Validate(root string) error { return errorsOf(f.Diagnostics(root)) }

// Origin returns the range on disk that a range of the view came from. Its file may
// be named as tools report it, such as "./main.tf" or Checkov's "/main.tf".
//
// A position may be a line without a column, and then so is its origin.
// Generated text leads to the item that caused it, and a range whose ends come
// from different files is cut to the file of its start. A range in a file that
// no override touches is its own origin.
func (f *FS) Origin(r hcl.Range) (hcl.Range, error) {
	return checked(f, "origin", reported(r.Filename), func(name string) (hcl.Range, error) {
		r.Filename = name
		origin, err := f.overlay.origin(r)
		origin.Filename = f.within(origin.Filename)
		return origin, err
	})
}

// Sources returns the files on disk that a file of the view is made from: its own,
// and then the override files that are merged into it, in the order that they
// apply. The paths are from the root of f, and no link in them is followed.
//
// A file that no override touches is its only source, and so is a directory. A file
// that [WithNative] renames has its name on disk first. A home file that only the
// view has is made from all the override files of its directory. The error is an
// [*fs.PathError], for a name that the view lacks or a primary that it cannot read.
func (f *FS) Sources(name string) ([]string, error) {
	return checked(f, "sources", reported(name), func(name string) ([]string, error) {
		return f.overlay.sources(name, f.within)
	})
}

// String returns a short text that differs from view to view.
func (f *FS) String() string { return fmt.Sprintf("overlayfs.FS(%d)", f.id) }

// GoString returns the same as [FS.String].
func (f *FS) GoString() string { return f.String() }
