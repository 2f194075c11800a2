package twin

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// reports has what we know of the files that the command may write reports to.
//
// A program with a profile writes them in the twin. Of any other program we do not know which
// arguments are reports, so we cannot change those that lead to the disk, and watch them there.
type reports struct {
	named    map[string]bool        // the reports, and the directories for them
	reserved map[string]bool        // those that are led into the twin
	watched  []string               // those that are written on disk
	before   map[string]fs.FileInfo // the files that were there
	oldText  map[string]string      // what they and the other named files held
	oldLines map[string]bool        // the lines of that
}

// largestReport is the size past which a file is not read to see if it is a report.
const largestReport = 1 << 30

// reserveReports keeps the reports and downloads of a known program in the twin.
func (t *Twin) reserveReports() {
	t.reports = reports{named: map[string]bool{}, reserved: map[string]bool{}, oldText: map[string]string{}, oldLines: map[string]bool{}}
	for _, v := range t.tool.Values(tool.Report, tool.Download) {
		name, info := t.stat(v.Text)
		switch {
		case name == "" || isOurOutput(info) || strings.HasPrefix(v.Text, "/dev/std"):
		case info != nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0:
			t.warn(Warning{Code: hclmerge.CodeUnmappedReport, Text: fmt.Sprintf(
				"%s names a pipe, so the report there has the view's lines; have it written to a file or to standard output", describe(v))})
		case info == nil || info.IsDir() || info.Mode().IsRegular():
			resolved, _ := t.Plan.NameOf(v.Text)
			t.Plan.Reserve(name)
			t.reports.reserved[name] = true
			t.reports.named[name], t.reports.named[resolved] = v.Role == tool.Report, v.Role == tool.Report
		}
	}
}

// isOurOutput reports whether a file is our standard output or error. What the command writes
// to those goes through us, and is mapped on the way.
func isOurOutput(info fs.FileInfo) bool {
	stdout, _ := os.Stdout.Stat()
	stderr, _ := os.Stderr.Stat()
	return os.SameFile(info, stdout) || os.SameFile(info, stderr)
}

// watchReports notes the state of the files that the command's other arguments name.
func (t *Twin) watchReports() {
	r := &t.reports
	for _, v := range t.tool.Values(tool.MaybeScan, tool.MaybeFile, tool.MaybeReport) {
		paths := []string{v.Text}
		if _, info := t.stat(v.Text); info == nil {
			paths = append(paths, strings.Split(v.Text, ",")...) // Checkov takes one for each format.
		}
		for _, p := range paths {
			name, ok := t.Plan.NameOf(p)
			if !ok || p == "" || v.Role != tool.MaybeReport && slices.Contains(t.trees, name) {
				continue
			}
			entry, _ := t.stat(p)
			r.named[name], r.named[entry] = true, true
			r.remember(name, t.Plan.OnDisk(name))
			if !t.inScope(entry) || filepath.IsAbs(p) && (p != v.Text || v.Role == tool.MaybeReport) {
				r.watched = append(r.watched, name)
			}
		}
	}
	r.before = t.watchedFiles()
	for name, info := range r.before {
		if info.Size() < 1<<20 { // It is in a directory that may hold anything.
			r.remember(name, t.Plan.OnDisk(name))
		}
	}
}

func (t *Twin) watchedFiles() map[string]fs.FileInfo {
	files := map[string]fs.FileInfo{}
	for _, watched := range t.reports.watched {
		names := []string{watched}
		entries, _ := os.ReadDir(t.Plan.OnDisk(watched))
		for _, e := range entries {
			names = append(names, path.Join(watched, e.Name()))
		}
		for _, name := range names {
			info, err := os.Lstat(t.Plan.OnDisk(name))
			if err == nil && info.Mode().IsRegular() && !isOurOutput(info) && !hclmerge.IsConfig(path.Base(name)) {
				files[name] = info
			}
		}
	}
	return files
}

// remember notes the text of a file, if it may have places in it.
func (r *reports) remember(name, file string) {
	const largest = 64 << 20
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > largest || r.oldText[name] != "" {
		return
	}
	if text, _ := os.ReadFile(file); bytes.Contains(text, []byte(".t")) && !bytes.Contains(text, []byte{0}) {
		r.oldText[name] = string(text)
		for line := range strings.Lines(r.oldText[name]) {
			r.oldLines[strings.TrimRight(line, "\r\n")] = true
		}
	}
}

// A MapFunc rewrites a file that the command wrote, as [report.Mapper.File] does.
type MapFunc func(text string, isReport bool) string

// mapNewText maps only the text that the command produced. A known program writes a report
// whole. Any other may have edited or copied a file whose places are those on disk already.
func (t *Twin) mapNewText(name, text string, remap MapFunc) string {
	r := &t.reports
	isReport := r.named[name] || r.named[path.Dir(name)]
	mapped := remap(text, isReport)
	if !t.tool.Wide || mapped == text {
		return mapped
	}
	if !isReport && t.isCopyOfAFile(text) {
		return text
	}
	if t.made[name].source != nil {
		r.remember(name, t.Plan.OnDisk(name))
	}
	// If the command has only added to a log, a new line may well equal an old one.
	if added, ok := strings.CutPrefix(text, r.oldText[name]); ok && strings.HasSuffix(r.oldText[name], "\n") {
		return r.oldText[name] + remap(added, isReport)
	}
	isOld := func(line string) bool { return r.oldLines[strings.TrimRight(line, "\r\n")] }
	countOld := func(text string) (n int) {
		for line := range strings.Lines(text) {
			if isOld(line) {
				n++
			}
		}
		return n
	}
	// A report that is written anew looks more like the last one once it is mapped.
	if countOld(mapped) >= countOld(text) {
		return mapped
	}
	var out, fresh strings.Builder
	for line := range strings.Lines(text) {
		if !isOld(line) {
			fresh.WriteString(line)
			continue
		}
		out.WriteString(remap(fresh.String(), isReport) + line)
		fresh.Reset()
	}
	return out.String() + remap(fresh.String(), isReport)
}

// isCopyOfAFile reports whether a text is that of a file which was copied into the twin.
func (t *Twin) isCopyOfAFile(text string) bool {
	for name, e := range t.made {
		if e.source != nil && e.source.Size() == int64(len(text)) {
			if old, err := os.ReadFile(t.Plan.OnDisk(name)); err == nil && string(old) == text {
				return true
			}
		}
	}
	return false
}
