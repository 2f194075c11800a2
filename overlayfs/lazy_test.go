package overlayfs_test

import (
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// A spyFS has only Open, counts what is done to it, and can spoil one call.
type spyFS struct {
	base fs.FS

	mu     sync.Mutex
	opened []string
	open   int // handles not yet closed
	calls  int
	spoil  int // the number of the call that goes wrong, or 0
}

var errSpoilt = errors.New("spoilt on purpose")

func (s *spyFS) spoilt() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	return s.calls == s.spoil
}

func (s *spyFS) Open(name string) (fs.File, error) {
	if s.spoilt() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errSpoilt}
	}
	f, err := s.base.Open(name)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.opened, s.open = append(s.opened, name), s.open+1
	return &spyFile{f, s}, nil
}

// take returns the names opened since the last call, in order of name.
func (s *spyFS) take() []string {
	opened := slices.Sorted(slices.Values(s.opened))
	s.opened = nil
	return opened
}

type spyFile struct {
	fs.File
	spy *spyFS
}

func (f *spyFile) Read(p []byte) (int, error) {
	if f.spy.spoilt() {
		return 0, errSpoilt
	}
	return f.File.Read(p[:min(len(p), 16)])
}

func (f *spyFile) Stat() (fs.FileInfo, error) {
	if f.spy.spoilt() {
		return nil, errSpoilt
	}
	return f.File.Stat()
}

func (f *spyFile) ReadDir(n int) ([]fs.DirEntry, error) {
	dir, ok := f.File.(fs.ReadDirFile)
	if !ok || f.spy.spoilt() {
		return nil, errSpoilt
	}
	return dir.ReadDir(n)
}

func (f *spyFile) Close() error {
	f.spy.mu.Lock()
	defer f.spy.mu.Unlock()
	f.spy.open--
	return f.File.Close()
}

func TestWhatIsReadWhen(t *testing.T) {
	spy := &spyFS{base: mapFS(sample)}
	view := overlayfs.New(spy)
	read := func(name string) func() error {
		return func() error { _, err := view.ReadFile(name); return err }
	}
	for _, step := range []struct {
		what  string
		do    func() error
		opens []string
	}{
		{"New does no I/O", func() error { return nil }, nil},
		{"another file needs no listing", read("README.md"), []string{"README.md"}},
		{"a listing reads override files and no primary", func() error { _, err := view.ReadDir("."); return err }, []string{".", "override.tf"}},
		{"a primary that is not home needs no other", read("a.tf"), []string{"a.tf"}},
		{"a merged file is kept", read("a.tf"), nil},
		{"the home file needs the primaries not yet read", read("main.tf"), []string{"b.tf", "main.tf"}},
		{"an untouched file is not kept", read("b.tf"), []string{"b.tf"}},
		{"nor is it read twice at first", func() error { _, err := overlayfs.New(spy).ReadFile("b.tf"); return err }, []string{".", "b.tf", "override.tf"}},
		{"with no overrides, a primary is read once", read("plain/main.tf"), []string{"plain", "plain/main.tf"}},
	} {
		must(t, step.do())
		if diff := cmp.Diff(step.opens, spy.take()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", step.what, diff)
		}
	}
}

// A statSpy is a spyFS that can stat a file without opening it, as os.DirFS can.
type statSpy struct{ *spyFS }

func (s statSpy) Stat(name string) (fs.FileInfo, error) { return fs.Stat(s.base, name) }

func TestOpenOfAnUntouchedPrimaryOpensItOnce(t *testing.T) {
	spy := &spyFS{base: mapFS(sample)}
	got, err := fs.ReadFile(onlyOpen{overlayfs.New(statSpy{spy})}, "b.tf")
	if err != nil || string(got) != sample["b.tf"] {
		t.Errorf("got %q, %v", got, err)
	}
	if diff := cmp.Diff([]string{".", "b.tf", "override.tf"}, spy.take()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestManyGoroutinesShareOneMerge(t *testing.T) {
	spy := &spyFS{base: mapFS(sample)}
	view := overlayfs.New(spy)
	var wg sync.WaitGroup
	for range 16 {
		for name, want := range sampleView {
			wg.Go(func() {
				got, err := fs.ReadFile(onlyOpen{view}, name)
				if err = errors.Join(err, view.Validate(".")); err != nil || string(got) != want {
					t.Errorf("%s: got %q, %v", name, got, err)
				}
			})
		}
	}
	wg.Wait()
	once := slices.DeleteFunc(spy.take(), func(name string) bool { return name != "a.tf" && name != "main.tf" && name != "override.tf" })
	if len(once) != 3 || spy.open != 0 {
		t.Errorf("want each source opened once and all closed; got %v, and %d left open", once, spy.open)
	}
}

// TestFaultAtEachCall spoils each call to the base in turn. A read must give the
// right bytes, the base's error, or a fallback that has a diagnostic.
func TestFaultAtEachCall(t *testing.T) {
	orders := [][]string{{"main.tf", "a.tf"}, {"a.tf", "main.tf"}, {".", "main.tf", "a.tf"}}
	for _, order := range orders {
		for spoil, calls := 1, 1; spoil <= calls; spoil++ {
			spy := &spyFS{base: mapFS(sample), spoil: spoil}
			survives(t, spy, order)
			calls = spy.calls
		}
	}
}

func survives(t *testing.T, spy *spyFS, order []string) {
	t.Helper()
	view, fellBack, call := overlayfs.New(spy), false, spy.spoil
	for _, name := range order {
		if name == "." {
			_, _ = view.ReadDir(name)
			continue
		}
		got, err := view.ReadFile(name)
		if errors.Is(err, errSpoilt) {
			got, err = view.ReadFile(name) // A failed read is not cached.
		}
		// If a.tf cannot be read, the home file takes its override too.
		home := local("m", "base") + "\n" + local("a", "override") + "\nprovider \"p\" {\n}\n"
		switch string(got) {
		case sampleView[name]:
		case sample[name], home:
			fellBack = true
		default:
			t.Errorf("call %d: %s is %q, %v", call, name, got, err)
		}
	}
	calls := spy.calls
	spy.spoil = 0
	if err := view.Validate("."); fellBack && err == nil {
		t.Errorf("call %d of %v: an override was dropped in silence", call, order)
	}
	spy.calls = calls
	if spy.open != 0 {
		t.Errorf("call %d: %d files are left open", call, spy.open)
	}
}

func TestDirectoriesWithoutOverridesRetainLittle(t *testing.T) {
	const dirs, most = 10_000, 10 << 20
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	view := overlayfs.New(everywhere{mapFS(map[string]string{"a.tf": local("a", ""), "b.tf": local("b", ""), "c.tf": local("c", "")})})
	before := heap()
	for i := range dirs {
		_, err := view.ReadFile("some/module" + strconv.Itoa(i) + "/a.tf")
		must(t, err)
	}
	if retained := heap() - before; retained > most {
		t.Errorf("%d bytes are retained", retained)
	}
	runtime.KeepAlive(view)
}

// everywhere has the same files in every directory.
type everywhere struct{ files fs.FS }

func (e everywhere) Open(name string) (fs.File, error) {
	if f, err := e.files.Open(name[max(len(name)-len("a.tf"), 0):]); err == nil {
		return f, nil
	}
	return e.files.Open(".")
}
