package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// shared is what the generated resources refer to, with overrides that reach each
// of them.
var shared = map[string]string{
	"shared.tf": `variable "prefix" { default = "app" }
variable "subnets" { default = [] }
variable "large" { default = false }
locals { tags = { Name = var.prefix } }
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_s3_bucket" "main" { bucket = var.prefix }
data "aws_ami" "base" { owners = ["self"] }
`,
	"shared_override.tf": `variable "prefix" { default = "test" }
variable "large" { default = true }
`,
}

// withFindings completes a generated module, and returns a side that finds the causes
// of a finding in every tenth resource, through a new view. Each finding is at a
// header, which costs the most: it picks all of a resource and those that refer to it.
func withFindings(dir string) (side, error) {
	var findings []hcl.Range
	resources := 0
	err := eachFile(os.DirFS(dir), func(name string, text []byte) error {
		for i, line := range strings.Split(string(text), "\n") {
			if strings.HasPrefix(name, "part") && strings.HasPrefix(line, "resource ") {
				if resources%10 == 0 {
					findings = append(findings, hcl.Range{Filename: name, Start: hcl.Pos{Line: i + 1}, End: hcl.Pos{Line: i + 1}})
				}
				resources++
			}
		}
		return nil
	})
	for name, text := range shared {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return func(dir string) error {
		view := overlayfs.New(os.DirFS(dir))
		for _, at := range findings {
			if len(view.Causes(".", at)) == 0 {
				return fmt.Errorf("%s:%d has no causes", at.Filename, at.Start.Line)
			}
		}
		return nil
	}, err
}

func (b *bench) causes() {
	trialOf := func(s shape) trial {
		dir, _ := b.generate(s)
		causes, err := withFindings(dir)
		b.check(err)
		return trial{causes, dir}
	}
	tenfold := large(100)
	tenfold.files *= 10
	few, all := trialOf(large(100)), trialOf(large(1))
	c := b.measure(few, trial{parseAll, few.dir}, all, trial{parseAll, all.dir}, trialOf(tenfold))
	for i, work := range []string{"Causes of 1,000 findings, 1% overridden", "Causes of 1,000 findings, all overridden"} {
		ratio := c[2*i].seconds / c[2*i+1].seconds
		b.row(work, fmt.Sprintf("%.2f times hclsyntax's parse", ratio))
	}
	b.tenfold("Ten times the findings and the resources", c[0], c[4])
}
