package hclmerge

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
)

// Schemas are the schemas of some providers. They never change, so any number
// of merges may share them.
type Schemas struct{ set schema.Set }

// ParseSchemas reads the output of "terraform providers schema -json", or of
// the same command of tofu.
func ParseSchemas(json []byte) (*Schemas, error) {
	if isUTF16(json) {
		return nil, errors.New("provider schemas must be UTF-8, and these are UTF-16, as Windows PowerShell's > writes")
	}
	set, err := schema.Parse(bytes.TrimPrefix(json, []byte(source.BOM)))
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
