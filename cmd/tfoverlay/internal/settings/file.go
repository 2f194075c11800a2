package settings

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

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

// keys returns those of a file in the directory dir. Later releases may add keys, and must keep these.
func (s *Settings) keys(dir string) []key {
	unlessSet := func(c *Choice) func(string) error {
		return func(value string) error {
			byFlag := c.Value
			err := c.Set(value)
			c.Value = cmp.Or(byFlag, c.Value)
			return err
		}
	}
	fromDir := func(glob string) string {
		if filepath.IsAbs(glob) || !strings.Contains(strings.TrimSuffix(glob, "/"), "/") {
			return glob
		}
		return path.Join(literal(dir), glob)
	}
	return []key{
		{"dialect", false, unlessSet(&s.Dialect)},
		{"fail_on", false, unlessSet(&s.FailOn)},
		{"causes", false, unlessSet(&s.Causes)},
		{"schemas", false, func(file string) error {
			if !filepath.IsAbs(file) {
				file = filepath.Join(dir, file)
			}
			s.Schemas = cmp.Or(s.Schemas, file)
			return nil
		}},
		{"without", true, func(glob string) error { return s.Without.Set(fromDir(glob)) }},
		{"exclude", true, func(glob string) error { return s.Exclude.Set(fromDir(glob)) }},
		{"ignore", true, func(value string) error {
			if code, glob, ok := strings.Cut(value, ":"); ok {
				value = code + ":" + fromDir(glob)
			}
			return s.Ignore.Set(value)
		}},
	}
}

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
	parsed, diags := hclsyntax.ParseConfig(text, file, hcl.InitialPos)
	if diags.HasErrors() {
		return diags[0]
	}
	keys, schema := s.keys(dir), new(hcl.BodySchema)
	for _, k := range keys {
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: k.name})
	}
	content, diags := parsed.Body.Content(schema)
	for _, k := range keys {
		if attr := content.Attributes[k.name]; attr != nil {
			diags = append(diags, k.decode(attr.Expr)...)
		}
	}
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
