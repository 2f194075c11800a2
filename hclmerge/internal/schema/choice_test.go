package schema

import (
	"strings"
	"testing"
)

var resource = Place{Block: "resource", Label: "p_a"}

// threeReleases returns a provider whose names change from release to release, and
// the versions whose shapes have been asked for.
func threeReleases() (*Provider, map[string]bool) {
	scalar, object := Item{Kind: Argument}, Item{Kind: Argument, holdsObjects: true}
	block, either := Item{Kind: Block, Body: Body{"inner": object}}, Item{Kind: Either, Body: Body{"inner": scalar}}
	p, asked := &Provider{Name: "p", namespaces: []string{"acme", "former"}}, map[string]bool{}
	add := func(version string, body Body) {
		shapes := unpack(Set{{resource.Block, resource.Label}: body}.Pack(version))
		p.releases = append(p.releases, &release{version, func() *Shapes { asked[version] = true; return shapes }})
	}
	add("6.1.0", Body{"same": block, "changed": object, "added": block, "widened": either, "narrowed": block, "flattened": scalar})
	add("5.9.0", Body{"same": block, "changed": block, "widened": block, "narrowed": either, "flattened": block})
	add("4.2.0", Body{"same": block, "changed": block, "removed": block})
	return p, asked
}

func TestChoose(t *testing.T) {
	p, _ := threeReleases()
	for constraint, want := range map[string]string{ // Those after the bar are not allowed.
		"": "6 5 4 |", "nonsense": "6 5 4 |", ">= 4": "6 5 4 |", "!= 6.0.0": "6 5 4 |",
		"6.0.3": "6 | 5 4", "~> 6.50": "6 | 5 4", "> 6.99.1, < 7": "6 | 5 4", ">= 5.99": "6 5 | 4",
		"~> 5.0": "5 | 6 4", "< 6": "5 4 | 6", "~> 4.0": "4 | 5 6",
		">= 7": "| 6 5 4", "~> 3.0": "| 4 5 6", "< 2": "| 4 5 6", "> 6, < 5": "| 6 5 4",
	} {
		c := p.Choose("acme", constraint)
		var majors []string
		for _, r := range c.ranked {
			majors = append(majors, r.version[:1])
		}
		if got := strings.TrimSpace(strings.Join(majors[:c.allowed], " ") + " | " + strings.Join(majors[c.allowed:], " ")); got != want {
			t.Errorf("%q: got %q, want %q", constraint, got, want)
		}
	}
	for namespace, want := range map[string]int{"former": 1, "hashicorp": 1, "other": 0} {
		if got := p.Choose(namespace, "~> 5.0").allowed; got != want {
			t.Errorf("%s: allows %d releases, want %d", namespace, got, want)
		}
	}
}

func TestFind(t *testing.T) {
	p, _ := threeReleases()
	const newest = "acme/p 6.1.0"
	for _, c := range []struct {
		constraint, name string
		isVacant         bool
		kind             Kind
		doubt            Doubt
	}{
		{"", "same", false, Block, Doubt{}},
		{"", "added", false, Block, Doubt{}},
		{"", "removed", false, Block, Doubt{}},
		{"", "missing", false, Unknown, Doubt{}},
		{"", "changed", false, Argument, Doubt{newest, "5.9.0", "changed"}},
		{"~> 6.0", "changed", false, Argument, Doubt{}},
		{"< 6", "changed", false, Block, Doubt{}},
		{"~> 3.0", "changed", false, Block, Doubt{Release: "acme/p 4.2.0"}},
		{"~> 5.0", "added", false, Block, Doubt{Release: newest}},
		{"", "widened", false, Either, Doubt{}},
		{"", "narrowed", false, Block, Doubt{}},
		{"", "widened", true, Either, Doubt{newest, "5.9.0", "widened"}},
		{"", "flattened", false, Block, Doubt{}},
		{"", "flattened", true, Unknown, Doubt{}},
	} {
		if item, doubt := p.Choose("acme", c.constraint).Find(resource, c.name, c.isVacant); item.Kind != c.kind || doubt != c.doubt {
			t.Errorf("%+v: got the kind %d and %+v", c, item.Kind, doubt)
		}
	}
	within := Place{resource.Block, resource.Label, []string{"changed"}}
	if item, _ := p.Choose("acme", "").Find(within, "inner", false); item.Kind != Argument {
		t.Errorf("within a block that only earlier releases have, got the kind %d", item.Kind)
	}
}

func TestAReleaseThatIsNotAllowedIsDecodedOnlyIfNeeded(t *testing.T) {
	p, asked := threeReleases()
	p.Choose("acme", "~> 5.0").Find(resource, "same", false)
	if len(asked) != 1 || !asked["5.9.0"] {
		t.Errorf("asked for %v", asked)
	}
}
