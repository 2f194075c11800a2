// Trivy scans a module with the Trivy library, and prints each finding at its line on disk, with
// the overrides that cause it. The function to paste is in scan.go.
//
//	cd examples/trivy && go run . ../aws
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/aquasecurity/trivy/pkg/iac/rego"
	"github.com/aquasecurity/trivy/pkg/iac/scanners/terraform"
	trivylog "github.com/aquasecurity/trivy/pkg/log"
)

func main() {
	dir := "../aws"
	if len(os.Args) > 1 {
		dir = os.Args[1]
	}
	trivylog.InitLogger(false, true)
	findings, err := Scan(context.Background(), newScanner(), dir)
	if err != nil {
		log.New(os.Stderr, "", 0).Fatal(err) // Trivy has silenced the standard logger.
	}
	for _, f := range findings {
		fmt.Println(f)
	}
}

func newScanner() *terraform.Scanner {
	return terraform.New(rego.WithEmbeddedPolicies(true), rego.WithEmbeddedLibraries(true))
}

// String returns the check, the place and the causes.
func (f Finding) String() string {
	text := fmt.Sprintf("%s %s:%d", f.Rule().ID, f.At.Filename, f.At.Start.Line)
	for _, cause := range f.Causes {
		text += " <- " + cause.Address
	}
	return text
}
