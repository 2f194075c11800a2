// Package standin puts tfoverlay on PATH under the names of scanners, as ccache does for compilers.
// A launcher such as make then runs on the real disk, and each scanner that it starts runs on the
// view. So no script has to be read.
//
// The directory of stand-ins also holds the settings of the run that made it, and what its scans
// have to tell that run. PATH alone leads there, since a launcher may clear any other variable.
package standin

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/settings"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/watch"
)

// The files in a directory of stand-ins, beside the programs.
const (
	settingsFile = "tfoverlay-run.json"
	scannedFile  = "tfoverlay-scanned"
	lineageFile  = "tfoverlay-lineage"
	failuresFile = "tfoverlay-failures"
)

// A Dir is a directory of stand-ins. The empty one stands for none, and keeps no notes.
type Dir string

var symlink = os.Symlink // A test takes it away.

// Make fills a new directory with a stand-in for each of some scanners that is on PATH.
func Make(dir string, scanners []string, s settings.Settings) (Dir, error) {
	self, err := os.Executable()
	text, _ := json.Marshal(s) // It has only strings.
	err = errors.Join(err, os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, settingsFile), text, 0o600))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(scanners))) {
		if _, missing := Find(name); missing != nil || err != nil {
			continue
		}
		if runtime.GOOS == "windows" {
			name += ".exe"
		}
		if file := filepath.Join(dir, name); symlink(self, file) != nil {
			program, failure := os.ReadFile(self)
			err = errors.Join(failure, os.WriteFile(file, program, 0o700))
		}
	}
	return Dir(dir), err
}

// Leave takes every directory of stand-ins off this process's PATH, so that no scanner is wrapped
// twice. It returns the first. Program is the path that this process was started by.
func Leave(program string) (outer Dir) {
	isOurs := func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, settingsFile))
		// One that another user or a repository could have put there must not set our flags.
		isOurs := err == nil && strings.HasPrefix(filepath.Base(filepath.Dir(dir)), disk.TempPrefix) && filepath.IsAbs(dir)
		if isOurs && outer == "" {
			outer = Dir(dir)
		}
		return isOurs
	}
	isOurs(filepath.Dir(program))
	rest := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), isOurs)
	if outer != "" {
		_ = os.Setenv("PATH", strings.Join(rest, string(filepath.ListSeparator))) // The name is valid.
	}
	return outer
}

// Find returns the path of a program as a shell would find it, but passes over tfoverlay itself.
// A user may have linked that under a scanner's name.
func Find(program string) (string, error) {
	if filepath.Base(program) != program {
		return exec.LookPath(program)
	}
	executable, _ := os.Executable()
	self, _ := os.Stat(executable)
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		dir, _ = filepath.Abs(dir)
		file, err := exec.LookPath(filepath.Join(dir, program))
		if info, _ := os.Stat(file); err == nil && !os.SameFile(info, self) {
			return file, nil
		}
	}
	return "", exec.ErrNotFound
}

// Bypass makes a command run the real program of its name, and never a stand-in.
func Bypass(cmd *exec.Cmd) error {
	cmd.Path, cmd.Err = Find(cmd.Args[0])
	if cmd.Err != nil {
		return disk.About("cannot run "+cmd.Args[0], cmd.Err)
	}
	return nil
}

// Path returns the value of PATH that has d at its front.
func (d Dir) Path() string { return string(d) + string(filepath.ListSeparator) + os.Getenv("PATH") }

// Settings returns those of the run that made d.
func (d Dir) Settings() (s settings.Settings, err error) {
	text, err := os.ReadFile(filepath.Join(string(d), settingsFile))
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	return s, err
}

// NoteScan tells the run that made d that a scanner has read the view.
func (d Dir) NoteScan() error { return d.note(scannedFile, "") }

// NoteFailure tells it why a scan cannot be trusted, in one line.
func (d Dir) NoteFailure(why string) error { return d.note(failuresFile, why+"\n") }

// NoteLineage tells it of the processes that have led to tfoverlay. One of those that has a scanner's
// name is only a wrapper, such as the shim of a version manager.
func (d Dir) NoteLineage(lineage []watch.Sighting) error {
	text, err := json.Marshal(lineage)
	if err != nil {
		return err
	}
	return d.note(lineageFile, string(text)+"\n")
}

// Lineages returns all the processes that [Dir.NoteLineage] has been told of.
func (d Dir) Lineages() (all []watch.Sighting) {
	text, _ := os.ReadFile(filepath.Join(string(d), lineageFile)) // There may be none.
	for line := range bytes.Lines(text) {
		var lineage []watch.Sighting
		_ = json.Unmarshal(line, &lineage) // A line that is cut short has no wrapper to tell of.
		all = append(all, lineage...)
	}
	return all
}

// note adds to a file in one write, so that many stand-ins may run at once.
func (d Dir) note(file, text string) error {
	if d == "" {
		return nil
	}
	f, err := os.OpenFile(filepath.Join(string(d), file), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}

// Outcome reports whether any scan has gone through d, and returns the first failure, if any.
func (d Dir) Outcome() (scanned bool, failure error) {
	_, err := os.Stat(filepath.Join(string(d), scannedFile))
	if text, err := os.ReadFile(filepath.Join(string(d), failuresFile)); err == nil {
		first, _, _ := strings.Cut(string(text), "\n")
		failure = errors.New("a scan that the command started has failed: " + first)
	}
	return err == nil, failure
}
