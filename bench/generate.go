package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A shape is the size of a generated tree, in each direction that it can grow.
type shape struct {
	dirs, files, blocks int // directories, primaries in each, resources in each primary
	arguments           int // extra ones in each resource, which an override replaces a tenth of
	locals              int // in each primary, which are overridden as often as blocks
	overrideFiles       int // in each directory
	every               int // one block in so many is overridden; 0 for none
	json                bool
}

// large is 10,000 resources in 200 files.
func large(every int) shape {
	return shape{dirs: 1, files: 200, blocks: 50, overrideFiles: 1, every: every}
}

// A kind of resource has a name, then more arguments, in each of its texts.
type kind struct{ typ, native, json, override string }

var kinds = []kind{{
	"aws_security_group",
	`# Lets the operators reach %[1]s.
resource "aws_security_group" "%[1]s" {
%[2]s  name   = "${var.prefix}-%[1]s"
  vpc_id = aws_vpc.main.id

  ingress {
    from_port   = 22
    to_port     = 22
    protocol    = "tcp"
    cidr_blocks = [for s in var.subnets : s.cidr if s.private] # No public ones.
  }
}
`,
	`"%[1]s": {%[2]s"name": "${var.prefix}-%[1]s", "vpc_id": "${aws_vpc.main.id}", "ingress": [{"from_port": 22, "to_port": 22, "protocol": "tcp"}]}`,
	`resource "aws_security_group" "%[1]s" {
%[2]s  ingress {
    from_port = 443
    to_port   = 443
    protocol  = "tcp"
  }
}
`}, {
	"aws_instance",
	`resource "aws_instance" "%[1]s" {
%[2]s  ami           = data.aws_ami.base.id
  instance_type = var.large ? "m6i.large" : "t3.small"
  user_data     = <<-EOT
    #!/bin/sh
    echo "${var.prefix}" > /etc/role
  EOT

  root_block_device {
    encrypted = true
  }
}
`,
	`"%[1]s": {%[2]s"ami": "${data.aws_ami.base.id}", "instance_type": "t3.small", "user_data": "#!/bin/sh\necho \"${var.prefix}\"\n", "root_block_device": {"encrypted": true}}`,
	`resource "aws_instance" "%[1]s" {
%[2]s  instance_type = "m6i.xlarge"
  monitoring    = true
}
`}, {
	"aws_iam_policy",
	`/* Read access for %[1]s. */
resource "aws_iam_policy" "%[1]s" {
%[2]s  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = ["s3:GetObject"]
      Resource = "${aws_s3_bucket.main.arn}/%[1]s/*"
    }]
  })
  tags = merge(local.tags, { Name = "%[1]s" })
}
`,
	`"%[1]s": {%[2]s"policy": "${jsonencode({Version = \"2012-10-17\"})}", "tags": {"Name": "%[1]s"}}`,
	`resource "aws_iam_policy" "%[1]s" {
%[2]s  tags = { Name = "%[1]s", Stage = "test" }
}
`}}

// write generates the tree in root, always the same, and returns its size.
func (s shape) write(root string) (size int, err error) {
	files := s.module()
	for d := range s.dirs {
		dir := root
		if d > 0 {
			dir = filepath.Join(root, fmt.Sprint("module", d))
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return 0, err
		}
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
				return 0, err
			}
			size += len(text)
		}
	}
	return size, nil
}

func (s shape) module() map[string]string {
	files := map[string]string{}
	overrides := make([]strings.Builder, s.overrideFiles)
	overridden := 0
	override := func(n int, text string) {
		if s.every > 0 && n%s.every == 0 {
			overrides[overridden%len(overrides)].WriteString(text + "\n")
			overridden++
		}
	}
	for f := range s.files {
		var blocks, locals []string
		for b := range s.blocks {
			n := f*s.blocks + b
			k, name := kinds[n%len(kinds)], fmt.Sprint("r", n)
			override(n, fmt.Sprintf(k.override, name, repeat("  extra%d = 0\n", s.arguments/10)))
			if s.json {
				blocks = append(blocks, fmt.Sprintf(`{"`+k.typ+`": {`+k.json+`}}`, name, repeat(`"extra%d": 1, `, s.arguments)))
			} else {
				blocks = append(blocks, fmt.Sprintf(k.native, name, repeat("  extra%d = 1\n", s.arguments)))
			}
		}
		for l := range s.locals {
			n := f*s.locals + l
			override(n, fmt.Sprintf("locals {\n  l%d = \"over\"\n}\n", n))
			if s.json {
				locals = append(locals, fmt.Sprintf(`"l%d": "${var.prefix}"`, n))
			} else {
				locals = append(locals, fmt.Sprintf("  l%d = var.prefix\n", n))
			}
		}
		name := fmt.Sprintf("part%05d.tf", f)
		switch {
		case s.json && s.blocks == 0: // The engines refuse an empty list of resources.
			files[name+".json"] = fmt.Sprintf("{\"locals\": {%s}}\n", strings.Join(locals, ",\n"))
		case s.json:
			files[name+".json"] = fmt.Sprintf("{\"locals\": {%s},\n\"resource\": [\n  %s\n]}\n", strings.Join(locals, ",\n"), strings.Join(blocks, ",\n  "))
		case s.locals > 0:
			blocks = append(blocks, "locals {\n"+strings.Join(locals, "")+"}\n")
			fallthrough
		default:
			files[name] = strings.Join(blocks, "\n")
		}
	}
	for i := range overrides {
		if overrides[i].Len() > 0 {
			files[fmt.Sprintf("o%05d_override.tf", i)] = overrides[i].String()
		}
	}
	return files
}

func repeat(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}
