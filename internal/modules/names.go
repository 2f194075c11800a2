package modules

import "strings"

// InDataDir reports whether a path is a .terraform directory, or is within one.
func InDataDir(name string) bool { return strings.Contains("/"+name+"/", "/"+DataDir+"/") }

// IsTfvars reports whether a file of this name holds the values of variables.
func IsTfvars(file string) bool {
	return strings.HasSuffix(strings.TrimSuffix(file, ".json"), ".tfvars")
}

// IsAutoTfvars reports whether the engines load a tfvars file of this name without being told to.
func IsAutoTfvars(file string) bool {
	file = strings.TrimSuffix(file, ".json")
	return file == "terraform.tfvars" || strings.HasSuffix(file, ".auto.tfvars")
}
