package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
)

// Suit reports whether a version constraint allows any release of the major
// version that the shapes are from. One that is empty or malformed does.
func (s *Shapes) Suit(constraint string) bool {
	constraints, err := version.NewConstraint(constraint)
	if err != nil {
		return true
	}
	major, _, _ := strings.Cut(s.Version, ".")
	// If any release is allowed, then so is the first, or one at or just after a
	// bound.
	candidates := []string{major}
	for _, c := range constraints {
		if bound, err := version.NewVersion(strings.Trim(c.String(), " \t=!<>~")); err == nil {
			n := bound.Segments64()
			candidates = append(candidates, bound.String(), fmt.Sprintf("%d.%d.%d", n[0], n[1], n[2]+1))
		}
	}
	return slices.ContainsFunc(candidates, func(candidate string) bool {
		v, err := version.NewVersion(candidate)
		return err == nil && fmt.Sprint(v.Segments64()[0]) == major && constraints.Check(v)
	})
}
