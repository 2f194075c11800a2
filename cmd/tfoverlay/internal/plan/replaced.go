package plan

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// ReplacedPrefix starts the text of each file that [Mirror.AddReplacedText] makes.
const ReplacedPrefix = "/* "

// AddReplacedText is for a scanner of secrets, since a secret that an override replaces is
// still in the repository. For each file on disk with text that is not in the view, it adds
// a file that is one comment. That has the same text on the same lines, and blanks for
// the rest.
func (m *Mirror) AddReplacedText() {
	for _, d := range m.order {
		if !d.Merged() {
			continue
		}
		for name, file := range m.diskFiles(d) {
			text := file.leftOver()
			if len(bytes.Trim(text, " \t\r\n{}[],")) == 0 {
				continue
			}
			free := name + ".replaced.tf"
			for m.has(free) || m.Hides(free) || slices.Contains(d.omitted, path.Base(free)) {
				free += ".tf"
			}
			text = bytes.ReplaceAll(text, []byte("*/"), []byte("* "))
			d.Add(&File{Name: path.Base(free), ReplacedIn: path.Base(name), Text: slices.Concat([]byte(ReplacedPrefix), text, []byte(" */\n")), Info: file.info})
		}
	}
}

// Replaced returns the file that [Mirror.AddReplacedText] has made for one on disk, or "".
func (m *Mirror) Replaced(name string) string {
	for i, d := 0, m.dirs[path.Dir(name)]; d != nil && i < len(d.Files); i++ {
		if d.Files[i].ReplacedIn == path.Base(name) {
			return path.Join(d.Name, d.Files[i].Name)
		}
	}
	return ""
}

// A diskFile is a configuration file on disk, with a mark on each byte that is in the view.
type diskFile struct {
	text   []byte
	info   fs.FileInfo
	starts []int // the offset of each line, and of the end
	inView []bool
}

func (f *diskFile) mark(start, end int, inView bool) {
	for i := max(start, 0); f != nil && i < min(end, len(f.inView)); i++ {
		f.inView[i] = inView
	}
}

func (f *diskFile) markLines(r hcl.Range) {
	if f != nil && r.Start.Line >= 1 && r.Start.Line <= r.End.Line && r.End.Line < len(f.starts) {
		f.mark(f.starts[r.Start.Line-1], f.starts[r.End.Line], true)
	}
}

func (f *diskFile) leftOver() []byte {
	text := bytes.Clone(bytes.TrimPrefix(f.text, []byte("\ufeff")))
	inView := f.inView[len(f.text)-len(text):]
	for i, c := range text {
		if inView[i] && c != '\n' && c != '\r' {
			text[i] = ' '
		}
	}
	return text
}

// jsonComment matches a property named "//", which the engines take for a comment.
var jsonComment = regexp.MustCompile(`"//"\s*:\s*"(?:[^"\\]|\\.)*"`)

// diskFiles returns, by name, the files on disk that the view of d does not show as they are.
func (m *Mirror) diskFiles(d *Dir) map[string]*diskFile {
	files := map[string]*diskFile{}
	load := func(name string) {
		info, err := fs.Stat(m.Disk, name)
		if err != nil || !info.Mode().IsRegular() || files[name] != nil {
			return
		}
		text, _ := fs.ReadFile(m.Disk, name) // If this fails, the view has a diagnostic.
		f := &diskFile{text, info, []int{0}, make([]bool, len(text))}
		for line := range bytes.Lines(text) {
			f.starts = append(f.starts, f.starts[len(f.starts)-1]+len(line))
		}
		files[name] = f
	}
	for _, hidden := range d.Hidden {
		load(path.Join(d.Name, hidden))
	}
	for _, f := range d.Files {
		name := path.Join(d.Name, f.Name)
		sources := m.Sources(name)
		if f.View == nil || slices.Equal(sources, []string{name}) {
			continue
		}
		load(sources[0])
		for line := range bytes.Count(f.Text, []byte("\n")) + 1 {
			at := hcl.Pos{Line: line + 1}
			if origin, err := f.View.Origin(hcl.Range{Filename: name, Start: at, End: at}); err == nil {
				files[origin.Filename].markLines(origin)
			}
		}
	}
	// A line may hold several items, and an item of JSON may lose its line ends.
	for _, c := range m.Changes(d.Name) {
		for _, r := range c.Used {
			files[r.Filename].mark(r.Start.Byte, r.End.Byte, true)
		}
		for _, r := range c.Unused {
			files[r.Filename].mark(r.Start.Byte, r.End.Byte, false)
		}
	}
	for name, f := range files {
		if strings.HasSuffix(name, ".json") && (hclmerge.IsOverride(path.Base(name)) || m.File(name) == nil) {
			for _, at := range jsonComment.FindAllIndex(f.text, -1) {
				f.mark(at[0], at[1], false)
			}
		}
	}
	return files
}
