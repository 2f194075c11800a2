package schema

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-version"
)

// A Choice is the releases of a provider, as one module's requirement ranks them.
type Choice struct {
	provider *Provider
	ranked   []*release // those that it allows, newest first; then the others, nearest first
	allowed  int        // how many it allows
}

// Choose ranks the releases of p for a module that requires it from a namespace,
// under a version constraint. One that is empty or malformed allows them all.
func (p *Provider) Choose(namespace, constraint string) *Choice {
	c := &Choice{provider: p, ranked: slices.Clone(p.releases)}
	majors := allowedMajors(constraint, p.releases)
	distance := func(r *release) int {
		least := math.MaxInt
		for _, major := range majors {
			least = min(least, max(major-r.major(), r.major()-major))
		}
		return least
	}
	slices.SortStableFunc(c.ranked, func(a, b *release) int { return distance(a) - distance(b) })
	for _, r := range c.ranked {
		if distance(r) == 0 && p.isFrom(namespace) {
			c.allowed++
		}
	}
	return c
}

func (r *release) major() int {
	digits, _, _ := strings.Cut(r.version, ".")
	major, _ := strconv.Atoi(digits) // A test checks the catalog.
	return major
}

// allowedMajors returns major versions of which a constraint allows some release.
// It has all such among the known ones, and those at the constraint's bounds.
func allowedMajors(constraint string, known []*release) (majors []int) {
	constraints, err := version.NewConstraint(constraint)
	if err != nil {
		constraints = nil // That allows any.
	}
	// If any release of a major version is allowed, then so is its first, or one at
	// or just after a bound.
	candidates := []string{"0"}
	for _, r := range known {
		candidates = append(candidates, strconv.Itoa(r.major()))
	}
	for _, c := range constraints {
		if bound, err := version.NewVersion(strings.Trim(c.String(), " \t=!<>~")); err == nil {
			n := bound.Segments64()
			candidates = append(candidates, bound.String(), fmt.Sprintf("%d.%d.%d", n[0], n[1], n[2]+1))
		}
	}
	for _, candidate := range candidates {
		if v, err := version.NewVersion(candidate); err == nil && constraints.Check(v) {
			majors = append(majors, v.Segments()[0])
		}
	}
	return majors
}

// A Doubt says why a shape may be wrong for a module. It is zero if there is none.
type Doubt struct {
	// Release is the one that the shape is from, such as "hashicorp/helm 3.1.2".
	Release string
	// Rival is a version that the module allows too, and in which Name has another
	// shape. If both are empty, the module does not allow Release.
	Rival, Name string
}

// Find returns the shape of a name, from the first release that has it.
//
// Shapes leave out the arguments that hold no objects. So where the value is null or
// [], which isVacant says, a release that has the block and lacks the name takes it
// as an argument. Any other value holds objects, and such a release would refuse it.
func (c *Choice) Find(at Place, name string, isVacant bool) (Item, Doubt) {
	for i, r := range c.ranked {
		body := r.body(at)
		item := body[name]
		if item.Kind == Unknown {
			if isVacant && body != nil {
				break
			}
			continue
		}
		if i >= c.allowed {
			return item, Doubt{Release: c.describe(r)}
		}
		for _, rival := range c.ranked[i+1 : c.allowed] {
			if disagree(item, rival.body(at)[name], isVacant) {
				return item, Doubt{Release: c.describe(r), Rival: rival.version, Name: name}
			}
		}
		return item, Doubt{}
	}
	return Item{}, Doubt{}
}

// disagree reports whether a value that is written for one shape is wrong for
// another. An Either is written as blocks if it has any, and else as an argument.
func disagree(chosen, rival Item, isVacant bool) bool {
	switch {
	case rival.Kind == Unknown:
		return false
	case isVacant:
		return (chosen.Kind == Block) != (rival.Kind == Block)
	case rival.Kind == Either:
		return false // It takes both forms.
	}
	return (chosen.Kind == Argument) != (rival.Kind == Argument) || chosen.Labels != rival.Labels
}

func (c *Choice) describe(r *release) string {
	return c.provider.namespaces[0] + "/" + c.provider.Name + " " + r.version
}
