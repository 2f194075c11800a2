// Trivy scans a module with the Trivy library, and prints each finding at its line on disk, with
// the overrides that cause it. The code to paste is in scan.go.
//
//	cd examples/trivy && go run . ../aws
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	trivylog "github.com/aquasecurity/trivy/pkg/log"
)

func main() {
	dir := "../aws"
	if len(os.Args) > 1 {
		dir = os.Args[1]
	}
	trivylog.InitLogger(false, true)
	if err := run(context.Background(), os.Stdout, dir); err != nil {
		log.New(os.Stderr, "", 0).Fatal(err) // Trivy has silenced the standard logger.
	}
}

func run(ctx context.Context, w io.Writer, dir string) error {
	findings, err := Scan(ctx, NewScanner(), os.DirFS(dir))
	for _, f := range findings {
		_, _ = fmt.Fprintln(w, f)
	}
	return err
}

// String returns the check, the place and the causes.
func (f Finding) String() string {
	text := fmt.Sprintf("%s %s:%d", f.Rule().ID, f.At.Filename, f.At.Start.Line)
	for _, cause := range f.Causes {
		text += " <- " + cause.Address
	}
	return text
}
