// Package known lists the scanners that tfoverlay knows.
package known

import (
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner/checkov"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner/conftest"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner/terraform"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner/tflint"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner/trivy"
)

// Scanners lists the known scanners. The flags of any other program are not interpreted.
var Scanners = scanner.List{
	trivy.Scanner{},
	tflint.Scanner{},
	checkov.Scanner{},
	conftest.Scanner{},
	terraform.Scanner{},
}
