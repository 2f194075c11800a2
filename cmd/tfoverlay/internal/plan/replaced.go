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

// AddReplacedText lets a secret scanner see the text that overrides replace, because a replaced secret
// is still in the repository. For each file on disk with text that is not in the view, it adds a file
// such as main.tf.replaced.tf. That file is one comment, which has the missing text on its original
// lines and spaces in place of all other text.
func (m *Mirror) AddReplacedText() {
	for _, d := range m.order {
		if !d.Merged() {
			continue
		}
		for name, file := range m.diskFiles(d) {
			text := file.textNotInView()
			if len(bytes.Trim(text, " \t\r\n{}[],")) == 0 {
				continue
			}
			text = bytes.ReplaceAll(text, []byte("*/"), []byte("* ")) // The text must not end the comment.
			d.Add(&File{
				Name:       path.Base(m.unusedReplacedName(d, name)),
				ReplacedIn: path.Base(name),
				Text:       slices.Concat([]byte(ReplacedPrefix), text, []byte(" */\n")),
				Info:       file.info,
			})
		}
	}
}

// unusedReplacedName returns NAME.replaced.tf, with ".tf" added until no entry of d has that name.
func (m *Mirror) unusedReplacedName(d *Dir, name string) string {
	candidate := name + ".replaced.tf"
	for m.has(candidate) || m.Hides(candidate) || slices.Contains(d.omitted, path.Base(candidate)) {
		candidate += ".tf"
	}
	return candidate
}

// Replaced returns the file that [Mirror.AddReplacedText] has made for a file on disk, or "".
func (m *Mirror) Replaced(name string) string {
	d := m.dirs[path.Dir(name)]
	if d == nil {
		return ""
	}
	for _, f := range d.Files {
		if f.ReplacedIn == path.Base(name) {
			return path.Join(d.Name, f.Name)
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

// mark records whether a range of bytes is in the view. It does nothing if f is nil.
func (f *diskFile) mark(start, end int, inView bool) {
	if f == nil {
		return
	}
	for i := max(start, 0); i < min(end, len(f.inView)); i++ {
		f.inView[i] = inView
	}
}

// markLines records that the whole lines of a range are in the view. It does nothing if f is nil.
func (f *diskFile) markLines(r hcl.Range) {
	if f == nil {
		return
	}
	first, last := r.Start.Line, r.End.Line
	if 1 <= first && first <= last && last < len(f.starts) {
		f.mark(f.starts[first-1], f.starts[last], true)
	}
}

// textNotInView returns the text without a byte order mark, and with a space for each byte that is in
// the view. Line ends are kept.
func (f *diskFile) textNotInView() []byte {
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

// diskFiles returns, by name, the files on disk that the view of d hides or changes, with their marks.
func (m *Mirror) diskFiles(d *Dir) map[string]*diskFile {
	files := map[string]*diskFile{}
	for _, hidden := range d.Hidden {
		m.loadDiskFile(files, path.Join(d.Name, hidden))
	}
	for _, f := range d.Files {
		name := path.Join(d.Name, f.Name)
		sources := m.Sources(name)
		if f.View == nil || slices.Equal(sources, []string{name}) {
			continue
		}
		m.loadDiskFile(files, sources[0])
		markOrigins(files, name, f)
	}
	// Whole lines are not exact enough: a line may hold several items, and a JSON item may lose its line
	// ends in the view. The changes have exact ranges.
	for _, c := range m.Changes(d.Name) {
		for _, r := range c.Used {
			files[r.Filename].mark(r.Start.Byte, r.End.Byte, true)
		}
		for _, r := range c.Unused {
			files[r.Filename].mark(r.Start.Byte, r.End.Byte, false)
		}
	}
	for name, f := range files {
		if m.losesJSONComments(name) {
			for _, at := range jsonComment.FindAllIndex(f.text, -1) {
				f.mark(at[0], at[1], false)
			}
		}
	}
	return files
}

// loadDiskFile adds a regular file to files, with no byte marked, unless files has it already.
func (m *Mirror) loadDiskFile(files map[string]*diskFile, name string) {
	info, err := fs.Stat(m.Disk, name)
	if err != nil || !info.Mode().IsRegular() || files[name] != nil {
		return
	}
	text, _ := fs.ReadFile(m.Disk, name) // The view reports an unreadable file.
	f := &diskFile{text: text, info: info, starts: []int{0}, inView: make([]bool, len(text))}
	offset := 0
	for line := range bytes.Lines(text) {
		offset += len(line)
		f.starts = append(f.starts, offset)
	}
	files[name] = f
}

// markOrigins marks the lines on disk that the lines of a file of the view come from.
func markOrigins(files map[string]*diskFile, name string, f *File) {
	lines := bytes.Count(f.Text, []byte("\n")) + 1
	for line := 1; line <= lines; line++ {
		at := hcl.Pos{Line: line}
		if origin, err := f.View.Origin(hcl.Range{Filename: name, Start: at, End: at}); err == nil {
			files[origin.Filename].markLines(origin)
		}
	}
}

// losesJSONComments reports whether a file on disk is JSON whose comments count as missing from the view.
// That is so for an override file, and for a file that the copy does not have under its own name.
func (m *Mirror) losesJSONComments(name string) bool {
	if !strings.HasSuffix(name, ".json") {
		return false
	}
	return hclmerge.IsOverride(path.Base(name)) || m.File(name) == nil
}
