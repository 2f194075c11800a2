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

// A Provider is a provider whose shapes are built in.
type Provider struct {
	Name       string
	namespaces []string   // the current namespace first
	releases   []*release // newest first
}

// A release stands for all of one major version of a provider.
type release struct {
	version string
	shapes  func() *Shapes // decodes the shapes on first use
}

// providers returns the built-in providers by name. Each line of the catalog has a name,
// the namespaces with commas between them, and then the versions.
var providers = sync.OnceValue(func() map[string]*Provider {
	all := map[string]*Provider{}
	for line := range strings.Lines(catalog) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		words := strings.Fields(line)
		p := &Provider{Name: words[0], namespaces: strings.Split(words[1], ",")}
		for _, version := range words[2:] {
			shapes := sync.OnceValue(func() *Shapes { return loadShapes(p.Name, version) })
			p.releases = append(p.releases, &release{version: version, shapes: shapes})
		}
		all[p.Name] = p
	}
	all["google-beta"] = all["google"]
	return all
})

// BuiltIn returns the built-in provider of a name, or nil if there is none. The name is
// the last part of the provider's source: aws for hashicorp/aws.
func BuiltIn(name string) *Provider { return providers()[name] }

// isFrom reports whether the provider is published under a namespace. Every provider was
// once published under HashiCorp's namespace, which is also the default for a source
// that names no namespace.
func (p *Provider) isFrom(namespace string) bool {
	switch namespace {
	case "hashicorp", "opentofu", "terraform-providers":
		return true
	}
	return slices.Contains(p.namespaces, namespace)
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

// Has reports whether some release has a name at a place, with a kind that is wanted.
// Unlike [Provider.Choose], Has needs no version constraint. Finding the constraint
// may mean reading other files.
func (p *Provider) Has(at Place, name string, wanted func(Kind) bool) bool {
	return slices.ContainsFunc(p.releases, func(r *release) bool { return wanted(r.body(at)[name].Kind) })
}

// loadShapes returns the embedded shapes of one release of a provider.
func loadShapes(name, version string) *Shapes {
	text, err := readPacked("shapes/" + name + "-" + version + ".gz")
	if err != nil {
		panic(err) // The files are part of the program, and a test reads each of them.
	}
	return unpack(text)
}

// readPacked returns the decompressed text of an embedded file.
func readPacked(name string) (string, error) {
	f, err := packed.Open(name)
	if err != nil {
		return "", err
	}
	r, err := gzip.NewReader(f)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	text.Grow(256 << 10) // Most files fit in this size, so the text is not copied as it grows.
	if _, err := io.Copy(&text, r); err != nil {
		return "", err
	}
	return text.String(), nil
}
