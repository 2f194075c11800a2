package schema

import (
	"compress/gzip"
	"embed"
	"io"
	"strings"
	"sync"
)

//go:generate ../../../.ci/shapes aws azuread azurerm digitalocean external github gitlab google kubernetes oci openstack

//go:embed shapes
var packed embed.FS

// A Provider is one whose shapes are built in: Trivy or Checkov has checks for
// it, and conda-forge has a build.
type Provider struct {
	Name, Namespace string
	// Shapes decodes them on first use.
	Shapes func() *Shapes
}

var providers = map[string]*Provider{}

func init() {
	for name, namespace := range map[string]string{
		"aws": "hashicorp", "azuread": "hashicorp", "azurerm": "hashicorp", "digitalocean": "digitalocean",
		"external": "hashicorp", "github": "integrations", "gitlab": "gitlabhq", "google": "hashicorp",
		"kubernetes": "hashicorp", "oci": "oracle", "openstack": "terraform-provider-openstack",
	} {
		providers[name] = &Provider{name, namespace, sync.OnceValue(func() *Shapes { return loadShapes(name) })}
	}
	providers["google-beta"] = providers["google"]
}

// BuiltIn returns the provider of a name, as the last part of its source has it,
// or nil.
func BuiltIn(name string) *Provider { return providers[name] }

// IsFrom reports whether the provider is published under a namespace. All were
// once under HashiCorp's, which is also what a source with none means.
func (p *Provider) IsFrom(namespace string) bool {
	return namespace == p.Namespace || namespace == "hashicorp" || namespace == "opentofu" || namespace == "terraform-providers"
}

func loadShapes(name string) *Shapes {
	f, err := packed.Open("shapes/" + name + ".gz")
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
