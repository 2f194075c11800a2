package tool

import (
	"crypto/md5"
	"fmt"
	"regexp"
)

// A ModuleCache is where Trivy keeps the modules that it has downloaded.
type ModuleCache struct {
	Dir       string // within the temporary directory
	IsScanned bool   // Trivy reports the findings in these modules
}

// sourceParts matches a source that names a directory within a package. The groups are the package,
// that directory, and the package's query.
var sourceParts = regexp.MustCompile(`^([^?]*?[^:/])//([^?]*)(.*)$`)

// Place returns the entry of the cache that has the module for a call, and the module's directory
// within that.
func (ModuleCache) Place(source, version string) (entry, dir string) {
	if parts := sourceParts.FindStringSubmatch(source); parts != nil {
		source, dir = parts[1]+parts[3], parts[2]
	}
	return fmt.Sprintf("%x", md5.Sum([]byte(source+":"+version))), dir
}
