package modules

import "strings"

// InDataDir reports whether a path is a .terraform directory, or is within one.
func InDataDir(name string) bool { return strings.Contains("/"+name+"/", "/"+DataDir+"/") }

// IsTfvars reports whether a file of this name holds the values of variables.
func IsTfvars(file string) bool {
	return strings.HasSuffix(strings.TrimSuffix(file, ".json"), ".tfvars")
}
