package twin

import "io/fs"

// ForbidLinks makes t act as on a system where symlinks cannot be made.
func (t *Twin) ForbidLinks() {
	t.symlink = func(string, string) error { return fs.ErrPermission }
}
