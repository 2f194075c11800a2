package checkov

import (
	"runtime"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// scansOnlyFirst reports whether Checkov has several directories, and will not fork for them. It then
// keeps the Terraform of the first directory, and scans that in place of each later one.
func scansOnlyFirst(inv *scanner.Invocation) bool {
	if len(inv.Texts("--directory")) < 2 {
		return false
	}
	if kind := inv.Getenv("CHECKOV_PARALLELIZATION_TYPE"); kind != "" {
		return kind != "fork"
	}
	return runtime.GOOS == "darwin" || runtime.GOOS == "windows" || inv.Getenv("PYCHARM_HOSTED") == "1"
}

// Split implements [scanner.Splitter]. Where Checkov forks it is started only once, since it applies the
// settings file of any one directory to all.
func (Scanner) Split(inv *scanner.Invocation) [][]string {
	if scansOnlyFirst(inv) {
		return inv.CommandLinesByValue("--directory")
	}
	return [][]string{inv.CommandLine()}
}
