package review

import (
	"slices"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
)

// This file reads the modules of one side, each at most once.

// A module is the blocks in the view of a directory.
type module struct {
	blocks    []outline.Block
	byAddress map[string]outline.Block
	isWhole   bool // whether every file of the module could be read
	moves     []move
}

// module returns the module in a directory. The module is empty if the side has no configuration there.
func (s *side) module(dir string) *module {
	if s.modules[dir] != nil {
		return s.modules[dir]
	}
	m := &module{byAddress: map[string]outline.Block{}, isWhole: true}
	s.modules[dir] = m
	if !s.plan.Lists(dir) {
		return m
	}
	for _, name := range s.plan.Primaries(dir) {
		file := s.plan.File(name)
		m.add(name, file.Text)
		if file.Info == nil { // The file is too large for the plan to read.
			m.isWhole = false
		}
	}
	return m
}

// add adds the blocks of a file.
func (m *module) add(name string, text []byte) {
	blocks, ok := outline.Read(name, text)
	if !ok {
		m.isWhole = false
	}
	for _, b := range blocks {
		m.byAddress[b.Address()] = b
	}
	m.blocks = append(m.blocks, blocks...)
	m.moves = append(m.moves, movesIn(blocks)...)
}

// hasModule reports whether a side has configuration files in a directory.
func (s *side) hasModule(dir string) bool { return s.plan.Lists(dir) && len(s.plan.Primaries(dir)) > 0 }

// callsFrom returns the module calls in a root module and in every module that it calls, at any depth.
func (s *side) callsFrom(root string) []modules.Call {
	calls, ok := s.calls[root]
	if !ok {
		calls = s.plan.Follow(root)
		s.calls[root] = calls
	}
	return calls
}

// dirAt returns the directory that some calls lead to from a root module, or "".
func (s *side) dirAt(root string, calls address) string {
	dir := root
	all := s.callsFrom(root)
	for _, next := range calls {
		i := slices.IndexFunc(all, func(c modules.Call) bool { return c.From == dir && "module."+c.Name == next.block })
		if i < 0 {
			return ""
		}
		dir = all[i].To
	}
	return dir
}
