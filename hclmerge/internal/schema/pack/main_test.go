package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"
)

func TestPack(t *testing.T) {
	const schemas = `{"format_version": "1.0", "provider_schemas": {"example.com/a/p": {"resource_schemas": {
		"p_a": {"block": {"attributes": {"tags": {"type": ["map", "string"]}}}}}}}}`
	var packed bytes.Buffer
	if err := pack(&packed, strings.NewReader(schemas), "1.2.3"); err != nil {
		t.Fatal(err)
	}
	r, err := gzip.NewReader(&packed)
	if err != nil {
		t.Fatal(err)
	}
	const want = "1.2.3\nresource p_a 0\n\ntags"
	if got, err := io.ReadAll(r); err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAFailedEngineGivesNoShapes(t *testing.T) {
	var packed bytes.Buffer
	if err := pack(&packed, strings.NewReader(""), "1.2.3"); err == nil || packed.Len() > 0 {
		t.Errorf("got %d bytes and %v; want only an error", packed.Len(), err)
	}
}
