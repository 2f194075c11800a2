//go:build unix

package writeback

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/need"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sh(t *testing.T, script string) string {
	t.Helper()
	need.Program(t, "sh")
	out, err := exec.Command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

// scanned makes the directory m, in whose view main.tf:2 is override.tf:3, and moves there. It runs
// one script on disk, and another as a scanner in a twin. $0 of that is an absolute path beside m.
func scanned(t *testing.T, before, script string) *Snapshot {
	t.Helper()
	top, err := disk.RealPath(t.TempDir())
	must(t, err)
	must(t, os.Mkdir(top+"/m", 0o777))
	t.Chdir(top + "/m")
	sh(t, `printf 'locals {\n  a = "base"\n}\n' > main.tf; printf '\nlocals {\n  a = "over"\n}\n' > override.tf;`+before)
	built, err := twin.New(plan.Source{Root: "/", Disk: os.DirFS("/")}, scanner.Read(nil, []string{"sh", "-ec", script, top + "/named"}, top+"/m"))
	must(t, err)
	temp, err := disk.RealPath(t.TempDir())
	must(t, err)
	cmd, err := built.Build(t.Context(), temp)
	must(t, err)
	s := Take(built)
	time.Sleep(10 * time.Millisecond) // A file system's clock moves in ticks, and a real scanner takes longer than one to start.
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return s
}

// bringBack returns the names of the files that have a warning.
func bringBack(s *Snapshot, wasKilled bool) (warned string, err error) {
	diags, err := s.BringBack(&report.Mapper{Resolver: locate.OfTwin(s.twin), Mode: report.NoCauses}, wasKilled)
	for _, d := range diags {
		warned += filepath.Base(d.Subject.Filename)
	}
	return warned, err
}

func TestWhatAScannerWrites(t *testing.T) {
	const long = "; touch -t 200001010000 r"
	for why, c := range map[string]struct {
		before, scanner, meanwhile, look, want, warns string
		killed                                        bool
	}{
		"new reports":                    {scanner: "mkdir d; echo main.tf:2 | tee d/r ../r > $0", look: "cat d/r ../r ../named", want: "override.tf:3 override.tf:3 override.tf:3"},
		"a report written anew":          {before: "echo override.tf:3 > r", scanner: "echo main.tf:2 > r", look: "cat r", want: "override.tf:3"},
		"logs":                           {before: "echo main.tf:2 | tee r > ../named", scanner: "echo main.tf:2 | tee -a r >> $0", look: "cat r ../named", want: "main.tf:2 override.tf:3 main.tf:2 override.tf:3"},
		"a large log":                    {before: "yes main.tf:2 | head -n 1000000 > r", scanner: "echo main.tf:2 >> r", look: "uniq r", want: "main.tf:2 override.tf:3"},
		"a file touched":                 {before: "echo main.tf:2 > r", scanner: "touch r main.tf", look: "cat r; grep -c base main.tf", want: "main.tf:2 1"},
		"a copy with its size and time":  {before: "echo a > a; echo b > b; touch -r a b", scanner: "cp -p b a", look: "cat a", want: "b"},
		"a mode":                         {before: "echo old > r", scanner: "chmod 600 r", look: "ls -l r | cut -c1-10", want: "-rw-------"},
		"the path of the twin":           {scanner: "pwd > r", look: `test "$(cat r)" = "$(pwd -P)" && echo real`, want: "real"},
		"a link replaced":                {before: "echo old > ../t; ln -s ../t l", scanner: "rm l; echo new > l", look: "cat l ../t", want: "new old"},
		"a link made":                    {scanner: "ln -s main.tf l", look: "ls", want: "main.tf override.tf", warns: "l"},
		"a link to disk moved":           {before: "echo old > ../r", scanner: "mv ../r ../moved; echo new > ../r", look: "cat ../r*", want: "old new", warns: "movedr"},
		"a configuration file":           {scanner: "echo > main.tf", look: "grep -c base main.tf", want: "1", warns: "main.tf"},
		"a download":                     {scanner: "mkdir -p d/m/in; touch d/m/README d/m/in/main.tf r", look: "ls", want: "main.tf override.tf r", warns: "d"},
		"a download to an empty place":   {before: "mkdir d", scanner: "touch d/README d/main.tf", look: "ls d", warns: "d"},
		"a conflict":                     {before: "echo old > r", scanner: "echo ours > r", meanwhile: "echo theirs > r", look: "cat r*", want: "theirs ours", warns: "r"},
		"a conflict that keeps the size": {before: "echo old > r" + long, scanner: "echo ours > r", meanwhile: "echo new > r", look: "cat r*", want: "new ours", warns: "r"},
		"a conflict over a new file":     {scanner: "echo ours > r", meanwhile: "echo theirs > r", look: "cat r*", want: "theirs ours", warns: "r"},
		"a fragment":                     {before: "echo old > r", scanner: "echo cut > r", killed: true, look: "cat r*", want: "old cut", warns: "r"},
	} {
		t.Run(why, func(t *testing.T) {
			s := scanned(t, c.before, c.scanner)
			sh(t, c.meanwhile)
			warned, err := bringBack(s, c.killed)
			if got := sh(t, c.look); err != nil || got != c.want || warned != c.warns {
				t.Errorf("got %q, %v, with warnings for %q", got, err, warned)
			}
		})
	}
}

func TestRunsThatEndTogetherLoseNothing(t *testing.T) {
	s := scanned(t, "", "echo ours > r")
	lock := flock.New(".", flock.SetFlag(os.O_RDONLY)) // The other run has found no file r, and is about to write one.
	must(t, lock.Lock())
	done := make(chan error, 1)
	go func() {
		_, err := bringBack(s, false)
		done <- err
	}()
	time.Sleep(100 * time.Millisecond) // Without the lock, ours would be written by now.
	sh(t, "echo theirs > r")
	must(t, lock.Close())
	must(t, <-done)
	if got := sh(t, "cat r*"); got != "theirs ours" {
		t.Errorf("got %q", got)
	}
}

func TestAFullTemporaryDirectoryLeavesTheOldFile(t *testing.T) {
	s := scanned(t, "echo old > r", "echo cut > r")
	must(t, os.Mkdir(s.twin.Root+".room", 0o700)) // That write then fails, as if there were no room.
	if _, err := bringBack(s, false); err == nil || sh(t, "cat r*") != "old cut" {
		t.Errorf("got %v, and %q", err, sh(t, "cat r*"))
	}
}

func TestAFullDiskLeavesTheOldFile(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	s := scanned(t, "echo old > r", "{ head -c 33000000 /dev/zero; printf end; } > r")
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	// The limit must leave room for the log that go test keeps.
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 32_000_000, Max: limit.Max}))
	_, err := bringBack(s, false)
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if got := sh(t, `ls -A; cat r; tail -c 3 "$TMPDIR"/saved*/r`); err == nil || got != "main.tf override.tf r old end" {
		t.Errorf("got %q, %v", got, err)
	}
}
