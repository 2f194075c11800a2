package hclmerge

import (
	"bytes"
	"slices"
	"sync"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A candidate is a primary, as the search for the home file sees it.
type candidate struct {
	mu      sync.Mutex
	wasRead bool
	suits   bool         // it is native, and has a block of the cache's homeType
	kept    *source.File // the search read it, and its merge need not
}

// findHome prefers the last native primary that has a block like those which need no base. A backend
// then joins the other settings, and not the variables, under whatever waiver those have.
func (c *cache) findHome() string {
	for _, name := range slices.Backward(c.roles.Primaries) {
		if c.suits(name) {
			return name
		}
	}
	return c.lastResort
}

// isHome reads no other primary for one that cannot be the home file.
func (c *cache) isHome(name string) bool {
	return (name == c.lastResort || c.suits(name)) && name == c.home()
}

func (c *cache) suits(name string) bool {
	if c.homeType == "" {
		return false
	}
	p := &c.primaries[name].candidate
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.wasRead {
		p.kept, _ = c.loadCandidate(name, p) // Its merge tries again, and reports the error.
	}
	return p.suits
}

// read returns the text of a primary for its merge.
func (c *cache) read(name string) (*source.File, error) {
	p := &c.primaries[name].candidate
	p.mu.Lock()
	defer p.mu.Unlock()
	if f := p.kept; f != nil {
		p.kept = nil
		return f, nil
	}
	return c.loadCandidate(name, p)
}

func (c *cache) loadCandidate(name string, p *candidate) (*source.File, error) {
	f, err := c.load(name)
	if err == nil && c.homeType != "" && !f.JSON() && len(f.Text) <= skim.MaxPrimary {
		blocks, _ := tree.TopLevel(f, func(key []byte) bool { return bytes.HasPrefix(key, []byte(c.homeType)) }) // Its merge reports any error.
		p.suits = len(blocks) > 0
	}
	p.wasRead = p.wasRead || err == nil
	return f, err
}
