// Package names says what the name of a file or directory means to the engines, beyond whether it is a
// primary or an override file.
package names

import "strings"

// DataDir is where "terraform init" installs for a root module, unless TF_DATA_DIR names another
// directory. ModulesDir and ProvidersDir are within it.
const (
	DataDir      = ".terraform"
	ModulesDir   = DataDir + "/modules"
	ProvidersDir = DataDir + "/providers"
)

// InDataDir reports whether a slash-separated path is a [DataDir], or is within one.
func InDataDir(path string) bool { return In(DataDir, path) }

// In reports whether a slash-separated path is the directory dir or is within dir, at any depth. For
// example, both "a/.terraform/modules" and "a/.terraform/modules/vpc" are in [ModulesDir].
func In(dir, path string) bool { return strings.Contains("/"+path+"/", "/"+dir+"/") }

// IsTofu reports whether a file's name has an ending that only OpenTofu reads.
func IsTofu(file string) bool { return strings.HasSuffix(withoutJSON(file), ".tofu") }

// IsTfvars reports whether a file of this name holds the values of variables.
func IsTfvars(file string) bool { return strings.HasSuffix(withoutJSON(file), ".tfvars") }

// IsAutoTfvars reports whether the engines load a tfvars file of this name without being told to.
func IsAutoTfvars(file string) bool { return TfvarsRank(file) > 0 }

// TfvarsRank orders the tfvars files that the engines load without being told to. A value in a file of
// a higher rank wins. The rank of any other file is 0.
func TfvarsRank(file string) int {
	name := withoutJSON(file)
	switch {
	case name == "terraform.tfvars":
		return 1
	case strings.HasSuffix(name, ".auto.tfvars"):
		return 2
	}
	return 0
}

func withoutJSON(file string) string { return strings.TrimSuffix(file, ".json") }
