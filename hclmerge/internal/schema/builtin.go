package schema

import (
	"compress/gzip"
	"embed"
	"io"
	"slices"
	"strings"
	"sync"
)

//go:generate ../../../.ci/shapes

var (
	//go:embed providers.txt
	catalog string
	//go:embed shapes
	packed embed.FS
)

// A Provider is one whose shapes are built in.
type Provider struct {
	Name       string
	namespaces []string   // the present one first
	releases   []*release // newest first
}

// A release stands for all of one major version of a provider.
type release struct {
	version string
	shapes  func() *Shapes // decodes them on first use
}

var providers = sync.OnceValue(func() map[string]*Provider {
	all := map[string]*Provider{}
	for line := range strings.Lines(catalog) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		words := strings.Fields(line)
		p := &Provider{Name: words[0], namespaces: strings.Split(words[1], ",")}
		for _, version := range words[2:] {
			p.releases = append(p.releases, &release{version, sync.OnceValue(func() *Shapes { return loadShapes(p.Name, version) })})
		}
		all[p.Name] = p
	}
	all["google-beta"] = all["google"]
	return all
})

// BuiltIn returns the provider of a name, as the last part of its source has it,
// or nil.
func BuiltIn(name string) *Provider { return providers()[name] }

// isFrom reports whether the provider is published under a namespace. All were
// once under HashiCorp's, which is also what a source with none means.
func (p *Provider) isFrom(namespace string) bool {
	return slices.Contains(p.namespaces, namespace) || namespace == "hashicorp" || namespace == "opentofu" || namespace == "terraform-providers"
}

// A Place is where a name stands in the schemas of a provider.
type Place struct {
	Block, Label string   // of the top-level block, such as resource and aws_instance
	Path         []string // the nested blocks from there
}

// body returns the shapes at a place, or nil if the release has no such block.
func (r *release) body(at Place) Body {
	body := r.shapes().Body(at.Block, at.Label)
	for _, name := range at.Path {
		body = body[name].Body
	}
	return body
}

// Has reports whether some release has a name at a place, in a kind that is wanted.
// It needs no constraint, which may take reading other files to find.
func (p *Provider) Has(at Place, name string, wanted func(Kind) bool) bool {
	return slices.ContainsFunc(p.releases, func(r *release) bool { return wanted(r.body(at)[name].Kind) })
}

func loadShapes(name, version string) *Shapes {
	f, err := packed.Open("shapes/" + name + "-" + version + ".gz")
	var r io.Reader
	if err == nil {
		r, err = gzip.NewReader(f)
	}
	var text strings.Builder
	text.Grow(256 << 10) // Most fit, and so are not copied as they grow.
	if err == nil {
		_, err = io.Copy(&text, r)
	}
	if err != nil {
		panic(err) // The files are part of the program, and a test reads each.
	}
	return unpack(text.String())
}
