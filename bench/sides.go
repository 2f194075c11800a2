package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfoverlay/tfoverlay/fstest_util"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// A side is one way to get at the tree in a directory.
type side func(dir string) error

// eachFile lists and reads every file.
func eachFile(fsys fs.FS, use func(name string, text []byte) error) error {
	return fs.WalkDir(fsys, ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		text, err := fs.ReadFile(fsys, name)
		if err != nil {
			return err
		}
		return use(name, text)
	})
}

func readAll(fsys fs.FS) error { return eachFile(fsys, func(string, []byte) error { return nil }) }

func bareRead(dir string) error { return readAll(os.DirFS(dir)) }

func coldView(dir string) error { return readAll(overlayfs.New(os.DirFS(dir))) }

// warmView returns a side that reads through the same view each time.
func warmView(dir string) side {
	view := overlayfs.New(os.DirFS(dir))
	return func(string) error { return readAll(view) }
}

// parseAll is what a consumer pays anyway.
func parseAll(dir string) error {
	return eachFile(os.DirFS(dir), func(name string, text []byte) error {
		if _, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos); diags.HasErrors() {
			return diags
		}
		return nil
	})
}

func eagerMerge(dir string) error {
	_, err := eagerView(dir)
	return err
}

// eagerView is the plain way to merge one directory: parse every file with
// hclwrite, apply the general rule, and print the files that changed.
func eagerView(dir string) (fstest.MapFS, error) {
	type base struct {
		block *hclwrite.Block
		file  string
	}
	key := func(b *hclwrite.Block) string { return b.Type() + " " + strings.Join(b.Labels(), " ") }
	view := fstest.MapFS{}
	parsed := map[string]*hclwrite.File{}
	bases := map[string]base{}
	var overrides []*hclwrite.Block
	err := eachFile(os.DirFS(dir), func(name string, text []byte) error {
		f, diags := hclwrite.ParseConfig(text, name, hcl.InitialPos)
		switch {
		case diags.HasErrors():
			return diags
		case strings.HasSuffix(name, "_override.tf"):
			overrides = append(overrides, f.Body().Blocks()...)
			return nil
		}
		view[name] = &fstest.MapFile{Data: text}
		parsed[name] = f
		for _, b := range f.Body().Blocks() {
			bases[key(b)] = base{b, name}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	changed := map[string]bool{}
	for _, override := range overrides {
		b, ok := bases[key(override)]
		if !ok {
			return nil, fmt.Errorf("%s has no base", key(override))
		}
		mergeBody(b.block.Body(), override.Body())
		changed[b.file] = true
	}
	for name := range changed {
		view[name].Data = parsed[name].Bytes()
	}
	return view, nil
}

func mergeBody(base, override *hclwrite.Body) {
	attributes := override.Attributes()
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		base.SetAttributeRaw(name, attributes[name].Expr().BuildTokens(nil))
	}
	nested := override.Blocks()
	for _, old := range base.Blocks() {
		if slices.ContainsFunc(nested, func(b *hclwrite.Block) bool { return b.Type() == old.Type() }) {
			base.RemoveBlock(old)
		}
	}
	for _, b := range nested {
		base.AppendBlock(b)
	}
}

// agree checks that the view of dir has no errors, and has the same contents as the eager merge.
func agree(dir string) error {
	baseline, err := eagerView(dir)
	if err != nil {
		return err
	}
	view := overlayfs.New(os.DirFS(dir))
	if diff := fstest_util.Diff(baseline, view); diff != "" {
		return fmt.Errorf("the baseline and the view differ:\n%s", diff)
	}
	return view.Validate(".")
}
