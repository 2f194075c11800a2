package settings

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// Find returns the path to the nearest .tfoverlay.hcl, from the current directory up to the top
// of the git work tree. It returns "" if there is none.
func Find() string {
	dir, err := disk.RealPath(".")
	if err != nil {
		return ""
	}
	top := cmp.Or(disk.WorkTree(dir), dir)
	for file := ".tfoverlay.hcl"; ; dir, file = filepath.Dir(dir), filepath.Join("..", file) {
		if _, err := os.Lstat(file); err == nil {
			return file
		}
		if dir == top {
			return ""
		}
	}
}

// A key is one of the file's. Set takes a value, or each element of a list.
type key struct {
	name   string
	isList bool
	set    func(value string) error
}

// keys returns those of a file. Later releases may add keys, and must keep these.
func (s *Settings) keys() []key {
	return []key{
		{"dialect", false, s.Dialect.Set},
		{"fail_on", false, s.FailOn.Set},
		{"causes", false, s.Causes.Set},
		{"schemas", false, func(file string) error { s.Schemas = file; return nil }},
		{"without", true, s.Without.Set},
		{"exclude", true, s.Exclude.Set},
		{"ignore", true, s.Ignore.Set},
		{"scanners", true, func(name string) error { s.Scanners = append(s.Scanners, name); return nil }},
	}
}

// loneCR matches a line end that hcl does not take for one. A comment would run on over it.
var loneCR = regexp.MustCompile(`\r\n?`)

// Read adds the settings of a file. What is set already wins, and lists add up. An error names
// the line that is wrong.
func (s *Settings) Read(file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	parent, _ := filepath.Split(file)
	dir, err := disk.RealPath(cmp.Or(parent, "."))
	if err != nil {
		return err
	}
	parsed, diags := hclsyntax.ParseConfig(loneCR.ReplaceAll(text, []byte("\n")), file, hcl.InitialPos)
	if diags.HasErrors() {
		return diags[0]
	}
	inFile := New()
	keys, schema := inFile.keys(), new(hcl.BodySchema)
	for _, k := range keys {
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: k.name})
	}
	content, diags := parsed.Body.Content(schema)
	for _, k := range keys {
		if attr := content.Attributes[k.name]; attr != nil {
			diags = append(diags, k.decode(attr.Expr)...)
		}
	}
	inFile.StartAt(dir)
	s.Add(inFile)
	return errors.Join(diags.Errs()...)
}

func (k key) decode(expr hcl.Expression) (diags hcl.Diagnostics) {
	elements := []hcl.Expression{expr}
	if k.isList {
		elements, diags = hcl.ExprList(expr)
	}
	for _, element := range elements {
		var value string
		if faults := gohcl.DecodeExpression(element, nil, &value); faults.HasErrors() {
			diags = append(diags, faults[0])
		} else if err := k.set(value); err != nil {
			diags = append(diags, &hcl.Diagnostic{
				Severity: hcl.DiagError, Summary: fmt.Sprintf("Invalid value %q for %s", value, k.name), Detail: err.Error(), Subject: element.Range().Ptr(),
			})
		}
	}
	return diags
}
