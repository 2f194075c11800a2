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
	file := ".tfoverlay.hcl"
	for {
		if _, err := os.Lstat(file); err == nil {
			return file
		}
		if dir == top {
			return ""
		}
		dir = filepath.Dir(dir)
		file = filepath.Join("..", file)
	}
}

// A key is an argument that the settings file may have.
type key struct {
	name   string
	isList bool
	// set is called with the value, or with each element of a list.
	set func(value string) error
}

// keys returns the keys of the settings file. Later releases may add keys, but must keep these.
func (s *Settings) keys() []key {
	return []key{
		{name: "dialect", set: s.Dialect.Set},
		{name: "fail_on", set: s.FailOn.Set},
		{name: "causes", set: s.Causes.Set},
		{name: "schemas", set: s.setSchemas},
		{name: "without", isList: true, set: s.Without.Set},
		{name: "exclude", isList: true, set: s.Exclude.Set},
		{name: "ignore", isList: true, set: s.Ignore.Set},
		{name: "scanners", isList: true, set: s.addScanner},
	}
}

func (s *Settings) setSchemas(file string) error {
	s.Schemas = file
	return nil
}

func (s *Settings) addScanner(name string) error {
	s.Scanners = append(s.Scanners, name)
	return nil
}

// loneCR matches a carriage return, with the newline after it if there is one. hcl does not take a lone
// carriage return for a line end, so a comment would swallow the next line.
var loneCR = regexp.MustCompile(`\r\n?`)

// Read adds the settings of a file. A value that is already set wins, and lists are appended to. An
// error names the line that is wrong.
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
	text = loneCR.ReplaceAll(text, []byte("\n"))
	parsed, diags := hclsyntax.ParseConfig(text, file, hcl.InitialPos)
	if diags.HasErrors() {
		return diags[0]
	}
	inFile := New()
	diags = inFile.decode(parsed.Body)
	inFile.StartAt(dir)
	s.Add(inFile)
	return errors.Join(diags.Errs()...)
}

// decode sets each key that the body of a settings file has.
func (s *Settings) decode(body hcl.Body) hcl.Diagnostics {
	keys := s.keys()
	schema := new(hcl.BodySchema)
	for _, k := range keys {
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: k.name})
	}
	content, diags := body.Content(schema)
	for _, k := range keys {
		if attr := content.Attributes[k.name]; attr != nil {
			diags = append(diags, k.decode(attr.Expr)...)
		}
	}
	return diags
}

// decode sets the key to the value of an expression.
func (k key) decode(expr hcl.Expression) (diags hcl.Diagnostics) {
	elements := []hcl.Expression{expr}
	if k.isList {
		elements, diags = hcl.ExprList(expr)
	}
	for _, element := range elements {
		var value string
		if faults := gohcl.DecodeExpression(element, nil, &value); faults.HasErrors() {
			diags = append(diags, faults[0])
			continue
		}
		if err := k.set(value); err != nil {
			diags = append(diags, &hcl.Diagnostic{
				Severity: hcl.DiagError,
				Summary:  fmt.Sprintf("Invalid value %q for %s", value, k.name),
				Detail:   err.Error(),
				Subject:  element.Range().Ptr(),
			})
		}
	}
	return diags
}
