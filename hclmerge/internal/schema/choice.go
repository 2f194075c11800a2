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
	ranked   []*release // the allowed releases, newest first; then the others, nearest to an allowed version first
	allowed  int        // how many releases at the start of ranked the requirement allows
}

// Choose ranks the releases of p for a module that requires p from a namespace, under
// a version constraint. An empty or malformed constraint allows every release.
func (p *Provider) Choose(namespace, constraint string) *Choice {
	c := &Choice{provider: p, ranked: slices.Clone(p.releases)}
	majors := allowedMajors(constraint, p.releases)
	// distance returns how many major versions a release is from the nearest allowed version.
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

// allowedMajors returns major versions in which a constraint allows some release. The list
// need not be complete: it covers the major versions of the known releases, and the major
// versions at the constraint's bounds.
func allowedMajors(constraint string, known []*release) (majors []int) {
	constraints, err := version.NewConstraint(constraint)
	if err != nil {
		constraints = nil // An empty list of constraints allows any version.
	}
	// Only a few versions need to be tried. If any release of a major version is allowed,
	// then so is its first release, or the release at a bound, or the next patch release
	// after a bound. For "> 3.1.0" those are 3.0.0, 3.1.0 and 3.1.1.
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

// A Doubt says why a shape may be wrong for a module. The zero value means that there is no doubt.
type Doubt struct {
	// Release is the release that the shape is from, such as "hashicorp/helm 3.1.2".
	Release string
	// Rival is a version that the module allows too, and in which Name has another
	// shape. If Rival and Name are empty, the doubt is that the module does not allow Release.
	Rival, Name string
}

// Find returns the shape of a name, from the first release in the ranking that has the name.
//
// Set isVacant if the name's value is null or []. That matters because shapes leave out
// the arguments that hold no objects. A release that has the enclosing block but lacks the
// name is taken to read a vacant value as such an argument, so the search stops there. Any
// other value holds objects, which that release would refuse, so the search goes on.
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

// disagree reports whether a value that is written for the chosen shape is wrong for the
// rival shape. An Either is written as an argument if it is vacant, and otherwise as blocks.
func disagree(chosen, rival Item, isVacant bool) bool {
	switch {
	case rival.Kind == Unknown:
		return false
	case isVacant:
		chosenIsBlock, rivalIsBlock := chosen.Kind == Block, rival.Kind == Block
		return chosenIsBlock != rivalIsBlock
	case rival.Kind == Either:
		return false // The rival takes both forms.
	}
	chosenIsArgument, rivalIsArgument := chosen.Kind == Argument, rival.Kind == Argument
	return chosenIsArgument != rivalIsArgument || chosen.Labels != rival.Labels
}

func (c *Choice) describe(r *release) string {
	return c.provider.namespaces[0] + "/" + c.provider.Name + " " + r.version
}
