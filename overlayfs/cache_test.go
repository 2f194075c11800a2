package overlayfs_test

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// A flakyFS cannot open the names in down. It has only Open, so that is every
// call.
type flakyFS struct {
	base fs.FS
	down sync.Map
}

func (f *flakyFS) Open(name string) (fs.File, error) {
	if _, down := f.down.Load(name); down {
		return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.EMFILE}
	}
	return f.base.Open(name)
}

func failing(base fs.FS, names ...string) *flakyFS {
	f := &flakyFS{base: base}
	for _, name := range names {
		f.down.Store(name, true)
	}
	return f
}

func TestAPassingErrorIsForgotten(t *testing.T) {
	touches := map[string]func(*overlayfs.FS){
		"Validate": func(v *overlayfs.FS) { _ = v.Validate(".") },
		"ReadDir":  func(v *overlayfs.FS) { _, _ = v.ReadDir(".") },
		"Stat":     func(v *overlayfs.FS) { _, _ = v.Stat("main.tf") },
	}
	for _, name := range []string{".", "override.tf", "a.tf", "main.tf"} {
		for how, touch := range touches {
			t.Run(name+"/"+how, func(t *testing.T) {
				base := failing(mapFS(sample), name)
				view := overlayfs.New(base)
				touch(view)
				touch(view)
				base.down.Clear()
				wantContents(t, view, sampleView)
				must(t, view.Validate("."))
			})
		}
	}
}

func TestAFailedReadServesNothing(t *testing.T) {
	base := failing(mapFS(sample), "override.tf", "a.tf")
	view := overlayfs.New(base)
	if _, err := view.ReadFile("a.tf"); !errors.Is(err, syscall.EMFILE) {
		t.Fatalf("got %v", err)
	}
	base.down.Clear()
	wantContents(t, view, sampleView)
}

func TestServedTextIsFinal(t *testing.T) {
	for _, name := range []string{".", "override.tf", "a.tf"} {
		base := failing(mapFS(sample), name)
		view := overlayfs.New(base)
		before, err := view.ReadFile("main.tf")
		must(t, err)
		base.down.Clear()
		after, err := view.ReadFile("main.tf")
		if string(before) == sampleView["main.tf"] || !bytes.Equal(before, after) || view.Validate(".") == nil {
			t.Errorf("without %s, main.tf was %q and is now %q, %v; Validate gives %v", name, before, after, err, view.Validate("."))
		}
	}
}

func TestReadersAgreeWhileAnErrorPasses(t *testing.T) {
	for range 200 {
		base := failing(mapFS(sample), "override.tf")
		view := overlayfs.New(base)
		_ = view.Validate(".")
		var texts [4][]byte
		var wg sync.WaitGroup
		for i := range texts {
			wg.Go(func() { texts[i], _ = view.ReadFile("a.tf") })
		}
		base.down.Clear()
		wg.Wait()
		if len(slices.CompactFunc(slices.Clone(texts[:]), bytes.Equal)) != 1 {
			t.Fatalf("one view served %q", texts)
		}
	}
}

func TestHomeIsMergedOnceBesideAnUnreadablePrimary(t *testing.T) {
	spy := &spyFS{base: failing(mapFS(sample), "a.tf")}
	view := overlayfs.New(spy)
	for range 50 {
		_, err := view.Stat("main.tf")
		must(t, err)
	}
	for range 50 {
		_, err := view.ReadFile("main.tf")
		must(t, err)
	}
	if diff := cmp.Diff([]string{".", "b.tf", "main.tf", "override.tf"}, spy.take()); diff != "" {
		t.Errorf("opened (-want +got):\n%s", diff)
	}
	view = overlayfs.New(spy)
	for range 50 {
		wantCodes(t, view.Diagnostics("."), "a.tf unreadable", "override.tf missing-base")
	}
	if n := strings.Count(strings.Join(spy.take(), " ")+" ", " main.tf "); n != 1 {
		t.Errorf("Diagnostics read the home file %d times", n)
	}
}

func TestFilesThatComeLateAreReported(t *testing.T) {
	base := mapFS(sample)
	view := overlayfs.New(base)
	must(t, view.Validate("."))
	for _, name := range []string{"z_override.tf", "new.tf", "notes.txt", "plain/override.tf.json", "plain/new.tf"} {
		base[name] = &fstest.MapFile{}
	}
	wantCodes(t, view.Diagnostics("."), "new.tf unreadable", "z_override.tf unreadable", "plain/override.tf.json unreadable")
}

func TestALastingErrorHidesNoPassingOne(t *testing.T) {
	base := failing(mapFS(map[string]string{
		"a.tf": "", "b.tf": local("b", "base"), "main.tf": "", "override.tf": local("b", "override"),
	}), "a.tf", "b.tf")
	view := overlayfs.New(base)
	_, err := view.Stat("main.tf")
	must(t, err)
	base.down.Delete("b.tf")
	if text, err := view.ReadFile("main.tf"); len(text) > 0 || err != nil {
		t.Errorf("the home file has %q, %v", text, err)
	}
}

func TestAnUnreadableOverrideThatGoesIsForgotten(t *testing.T) {
	files := mapFS(sample)
	files["z_override.tf"] = &fstest.MapFile{}
	base := failing(files, "z_override.tf")
	view := overlayfs.New(base)
	wantCodes(t, view.Diagnostics("."), "z_override.tf unreadable")
	delete(files, "z_override.tf")
	base.down.Clear()
	wantContents(t, view, sampleView)
}

func TestAScanFromAnOldListingIsReported(t *testing.T) {
	base := failing(mapFS(map[string]string{"override.tf": "provider p {}"}), "override.tf")
	view := overlayfs.New(base)
	entries, err := view.ReadDir(".")
	must(t, err)
	base.down.Clear()
	if _, err := view.ReadFile(entries[0].Name()); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("got %v", err)
	}
	wantCodes(t, view.Diagnostics("."), ". unreadable")
}
