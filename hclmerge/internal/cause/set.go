package cause

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
)

// A set of numbers is a sparse bitmap: only the words that are not zero, in order of
// index. A set never changes, so any number of vertices can share it.
type set []word

// A word holds the numbers from index*wordSize up to the start of the next word.
type word struct {
	index int
	bits  uint64
}

const wordSize = 64

// setOf returns the set that holds only number.
func setOf(number int) set {
	return set{{index: number / wordSize, bits: 1 << (number % wordSize)}}
}

// union returns the numbers that are in any of the sets. If the longest set already
// holds them all, union returns that set and not a copy.
func union(sets []set) set {
	var longest, words set
	for _, s := range sets {
		if len(s) > len(longest) {
			longest = s
		}
	}
	for _, s := range sets {
		if len(s) > 0 && &s[0] != &longest[0] { // Skip longest, which may be listed many times.
			words = append(words, s...)
		}
	}
	if len(words) == 0 {
		return longest
	}
	words = append(words, longest...)
	slices.SortFunc(words, func(a, b word) int { return cmp.Compare(a.index, b.index) })
	joined := words[:1]
	for _, w := range words[1:] {
		if last := &joined[len(joined)-1]; last.index == w.index {
			last.bits |= w.bits
		} else {
			joined = append(joined, w)
		}
	}
	if slices.Equal(joined, longest) {
		return longest
	}
	return slices.Clone(joined)
}

// all yields the numbers in order.
func (s set) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, w := range s {
			for rest := w.bits; rest != 0; rest &= rest - 1 {
				if !yield(w.index*wordSize + bits.TrailingZeros64(rest)) {
					return
				}
			}
		}
	}
}
