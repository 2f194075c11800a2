// Package standin puts tfoverlay on PATH under the names of scanners, as ccache does for compilers.
// A launcher such as make then runs on the real disk, and each scanner that it starts runs on the
// view. So no script has to be read.
//
// The run that makes the directory of stand-ins is the outer run. The directory also holds the settings of
// the outer run, and the notes that each stand-in leaves for it. A stand-in finds the directory through PATH
// alone, since a launcher may clear any other environment variable.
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

// A Dir is a directory of stand-ins. The empty Dir means that there is no outer run, and discards its notes.
type Dir string

// symlink is a variable so that a test can simulate a system without symlinks.
var symlink = os.Symlink

// Make fills a new directory with a stand-in for each of some scanners that is on PATH.
func Make(dir string, scanners []string, s settings.Settings) (Dir, error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	text, err := json.Marshal(s)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(dir, settingsFile), text, 0o600); err != nil {
		return "", err
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(scanners))) {
		if _, err := Find(name); err != nil {
			continue // A script may test whether the scanner is installed.
		}
		if runtime.GOOS == "windows" {
			name += ".exe"
		}
		if err := install(filepath.Join(dir, name)); err != nil {
			return "", err
		}
	}
	return Dir(dir), nil
}

// install makes a file a symlink to this program, or a copy of it where symlinks cannot be made.
func install(file string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := symlink(self, file); err == nil {
		return nil
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	return os.WriteFile(file, program, 0o700)
}

// Leave takes every directory of stand-ins off this process's PATH, so that no scanner is wrapped twice.
// It returns the directory of the outer run. Program is the path that this process was started by.
func Leave(program string) (outer Dir) {
	onPath := filepath.SplitList(os.Getenv("PATH"))
	candidates := append([]string{filepath.Dir(program)}, onPath...)
	i := slices.IndexFunc(candidates, holdsStandIns)
	if i < 0 {
		return ""
	}
	rest := slices.DeleteFunc(onPath, holdsStandIns)
	_ = os.Setenv("PATH", strings.Join(rest, string(filepath.ListSeparator))) // Setenv fails only for an invalid name.
	return Dir(candidates[i])
}

// holdsStandIns reports whether [Make] has made a directory. The directory must be in one of our temporary
// trees, because its settings file sets our flags, and a repository could hold a file of that name.
func holdsStandIns(dir string) bool {
	isInOurTree := filepath.IsAbs(dir) && strings.HasPrefix(filepath.Base(filepath.Dir(dir)), disk.TempPrefix)
	if !isInOurTree {
		return false
	}
	_, err := os.Stat(filepath.Join(dir, settingsFile))
	return err == nil
}

// Find returns the path of a program as a shell would find it, but skips tfoverlay itself. A user may
// have made a symlink to tfoverlay under a scanner's name.
func Find(program string) (string, error) {
	if filepath.Base(program) != program {
		return exec.LookPath(program)
	}
	executable, _ := os.Executable()
	self, _ := os.Stat(executable) // If either call fails, no program is skipped.
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		dir, _ = filepath.Abs(dir)
		file, err := exec.LookPath(filepath.Join(dir, program))
		if err != nil {
			continue
		}
		info, _ := os.Stat(file)
		if !os.SameFile(info, self) {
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

// Settings returns the settings of the outer run.
func (d Dir) Settings() (s settings.Settings, err error) {
	text, err := os.ReadFile(filepath.Join(string(d), settingsFile))
	if err != nil {
		return s, err
	}
	err = json.Unmarshal(text, &s)
	return s, err
}

// NoteScan tells the outer run that a scanner has read the view.
func (d Dir) NoteScan() error { return d.note(scannedFile, "") }

// NoteFailure tells the outer run why a scan cannot be trusted. Only the first line is shown.
func (d Dir) NoteFailure(why string) error { return d.note(failuresFile, why+"\n") }

// NoteLineage tells the outer run which processes have led to this one. If such a process has a scanner's
// name, it is only a wrapper, such as the shim of a version manager.
func (d Dir) NoteLineage(lineage []watch.Sighting) error {
	text, err := json.Marshal(lineage)
	if err != nil {
		return err
	}
	return d.note(lineageFile, string(text)+"\n")
}

// Lineages returns all the processes that [Dir.NoteLineage] has been told of.
func (d Dir) Lineages() (all []watch.Sighting) {
	text, _ := os.ReadFile(filepath.Join(string(d), lineageFile)) // The file is missing if no stand-in has run.
	for line := range bytes.Lines(text) {
		var lineage []watch.Sighting
		_ = json.Unmarshal(line, &lineage) // A line that is cut short is skipped.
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
	scanned = err == nil
	text, err := os.ReadFile(filepath.Join(string(d), failuresFile))
	if err != nil {
		return scanned, nil
	}
	first, _, _ := strings.Cut(string(text), "\n")
	return scanned, errors.New("a scan that the command started has failed: " + first)
}
