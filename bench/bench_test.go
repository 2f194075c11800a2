package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func generate(tb testing.TB, s shape) (dir string, size int) {
	tb.Helper()
	dir = tb.TempDir()
	size, err := s.write(dir)
	if err != nil {
		tb.Fatal(err)
	}
	return dir, size
}

func TestBaselineAgreesWithTheView(t *testing.T) {
	dir, _ := generate(t, shape{dirs: 1, files: 3, blocks: 7, arguments: 20, overrideFiles: 2, every: 2})
	if err := agree(dir); err != nil {
		t.Fatal(err)
	}
	// The baseline has only the general rule, so this shows that agree can fail.
	quirk := "resource \"aws_instance\" \"r1\" {\n  depends_on = []\n}\n"
	if err := os.WriteFile(filepath.Join(dir, "z_override.tf"), []byte(quirk), 0o666); err != nil {
		t.Fatal(err)
	}
	if agree(dir) == nil {
		t.Error("a difference goes unnoticed")
	}
}

func run(b *testing.B, name string, s side, dir string, size int) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(size))
		b.ReportAllocs()
		for b.Loop() {
			if err := s(dir); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkLarge(b *testing.B) {
	for _, every := range []int{0, 100, 1} {
		b.Run(fmt.Sprint("every=", every), func(b *testing.B) {
			dir, size := generate(b, large(every))
			run(b, "bare", bareRead, dir, size)
			run(b, "cold", coldView, dir, size)
			run(b, "warm", warmView(dir), dir, size)
			run(b, "hclsyntax", parseAll, dir, size)
			run(b, "hclwrite", eagerMerge, dir, size)
		})
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, direction := range directions {
		b.Run(direction.name, func(b *testing.B) {
			for _, json := range []bool{false, true} {
				for _, scale := range []int{1, 10} {
					s := direction.shape(scale)
					s.json = json
					dir, size := generate(b, s)
					run(b, fmt.Sprintf("json=%t/scale=%d", json, scale), coldView, dir, size)
				}
			}
		})
	}
}

func BenchmarkNative(b *testing.B) {
	dir, size := generate(b, stack(5000))
	parse, err := parseNative(dir)
	if err != nil {
		b.Fatal(err)
	}
	run(b, "convert", nativeView, dir, size)
	run(b, "hclsyntax", parse, dir, size)
}

func BenchmarkCauses(b *testing.B) {
	for _, every := range []int{100, 1} {
		dir, size := generate(b, large(every))
		causes, err := withFindings(dir)
		if err != nil {
			b.Fatal(err)
		}
		run(b, fmt.Sprint("every=", every, "/causes"), causes, dir, size)
		run(b, fmt.Sprint("every=", every, "/hclsyntax"), parseAll, dir, size)
	}
}
