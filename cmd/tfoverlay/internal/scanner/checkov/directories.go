package checkov

import (
	"runtime"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// scansOnlyFirst reports whether Checkov is given several directories and will not fork for them. Checkov then
// keeps the Terraform files of the first directory, and scans them again in place of each later directory.
func scansOnlyFirst(inv *scanner.Invocation) bool {
	if len(inv.Texts("--directory")) < 2 {
		return false
	}
	if kind := inv.Getenv("CHECKOV_PARALLELIZATION_TYPE"); kind != "" {
		return kind != "fork"
	}
	return runtime.GOOS == "darwin" || runtime.GOOS == "windows" || inv.Getenv("PYCHARM_HOSTED") == "1"
}

// Split implements [scanner.Splitter]. If Checkov forks, the command line is not split. A single run applies the
// settings file of any one directory to all directories, which separate runs would not do.
func (Scanner) Split(inv *scanner.Invocation) [][]string {
	if scansOnlyFirst(inv) {
		return inv.CommandLinesByValue("--directory")
	}
	return [][]string{inv.CommandLine()}
}
