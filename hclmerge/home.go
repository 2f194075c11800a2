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
	kept    *source.File // the text that the search has read, so that the file's merge need not read it again
}

// findHome returns the home file. If an override block needs no base, as a terraform block does not, the
// home is the last native primary that has a block of the same type. An overriding backend then lands beside
// the other settings. In a file of variables, it might come under a waiver that was meant for them.
func (c *cache) findHome() string {
	for _, name := range slices.Backward(c.roles.Primaries) {
		if c.suits(name) {
			return name
		}
	}
	return c.lastResort
}

// isHome reports whether a primary is the home file. If the primary could not be the home file, isHome
// reads no other primary.
func (c *cache) isHome(name string) bool {
	if name != c.lastResort && !c.suits(name) {
		return false
	}
	return name == c.home()
}

// suits reports whether a primary is native, and has a block of the type homeType.
func (c *cache) suits(name string) bool {
	if c.homeType == "" {
		return false
	}
	p := &c.primaries[name].candidate
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.wasRead {
		p.kept, _ = c.loadCandidate(name, p) // The file's merge tries again, and reports the error.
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

// loadCandidate reads a primary, and records whether it suits as the home file.
func (c *cache) loadCandidate(name string, p *candidate) (*source.File, error) {
	f, err := c.load(name)
	if err != nil {
		return nil, err
	}
	p.wasRead = true
	if c.homeType == "" || f.JSON() || len(f.Text) > skim.MaxPrimary {
		return f, nil
	}
	isOfHomeType := func(key []byte) bool { return bytes.HasPrefix(key, []byte(c.homeType)) }
	blocks, _ := tree.TopLevel(f, isOfHomeType) // The file's merge reports any error.
	p.suits = len(blocks) > 0
	return f, nil
}
