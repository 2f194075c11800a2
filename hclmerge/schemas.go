package hclmerge

import (
	"fmt"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
)

// Schemas are the schemas of some providers. They never change, so any number
// of merges may share them.
type Schemas struct{ set schema.Set }

// ParseSchemas reads the output of "terraform providers schema -json", or of
// the same command of tofu. It is UTF-8, unless a byte order mark says UTF-16.
func ParseSchemas(json []byte) (*Schemas, error) {
	// Windows PowerShell's > writes UTF-16, with a byte order mark.
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), json)
	if err != nil {
		return nil, fmt.Errorf("decoding provider schemas: %w", err)
	}
	set, err := schema.Parse(text)
	if err != nil {
		return nil, fmt.Errorf(`not the output of "terraform providers schema -json": %w`, err)
	}
	return &Schemas{set}, nil
}

func (s *Schemas) all() schema.Set {
	if s == nil {
		return nil
	}
	return s.set
}
