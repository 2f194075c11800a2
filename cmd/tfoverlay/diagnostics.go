package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/mitchellh/go-wordwrap"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// under returns a function that turns a path in the view of dir into one on disk.
func under(dir string) func(name string) string {
	return func(name string) string { return disk.Join(dir, filepath.FromSlash(name)) }
}

// renamed changes the file names in diags to those that the user is shown.
func renamed(diags hcl.Diagnostics, shown func(name string) string) hcl.Diagnostics {
	for _, d := range diags {
		d.Subject.Filename = shown(d.Subject.Filename)
	}
	return diags
}

func note(message string) { fmt.Fprintln(os.Stderr, "tfoverlay:", printable(message)) }

// warn prints one of the command's own warnings, unless it is ignored or was printed before. The
// file that it is about may be "", and the line 0.
func (o *options) warn(code hclmerge.Code, file string, line int, text string) {
	if o.isIgnored(code, file) || line > 0 && isAccepted(code, file, line) {
		return
	}
	if line > 0 {
		file = fmt.Sprintf("%s:%d", file, line)
	}
	text = printable(strings.TrimPrefix(file+": ", ": ") + text)
	if _, again := o.warned.LoadOrStore(text, true); !again {
		fmt.Fprintf(os.Stderr, "tfoverlay: %s: %s [%s]\n", paletteFor(os.Stderr).paint(yellow, "warning"), text, code)
	}
}

// isAccepted reports whether a comment accepts a warning about the item that starts on a line.
func isAccepted(code hclmerge.Code, file string, line int) bool {
	text, _ := os.ReadFile(file) // Without it, there is no comment.
	lines := bytes.SplitN(text, []byte("\n"), line)
	at := hcl.Pos{Line: line, Byte: len(text) - len(bytes.TrimLeft(lines[len(lines)-1], " \t"))}
	warning := &hcl.Diagnostic{Severity: hcl.DiagWarning, Extra: code, Subject: &hcl.Range{Filename: filepath.Base(file), Start: at, End: at}}
	return len(hclmerge.WithoutAccepted(hcl.Diagnostics{warning}, func(string) []byte { return text })) == 0
}

func (o *options) warnOfUnmapped(reason string) { o.warn(hclmerge.CodeUnmappedReport, "", 0, reason) }

// isIgnored reports whether --ignore names a code in a file, whose path may be "".
func (o *options) isIgnored(code hclmerge.Code, file string) bool {
	if dir, name := filepath.Split(file); file != "" && o.Ignore[code] != nil {
		dir, _ = disk.RealPath(dir + ".")
		file = filepath.Join(dir, name)
	}
	return o.Ignore.Match(code, file, o.starts...)
}

// unignored returns diags without those that --ignore names.
func (o *options) unignored(diags hcl.Diagnostics) hcl.Diagnostics {
	return slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool { return o.isIgnored(hclmerge.CodeOf(d), d.Subject.Filename) })
}

// verdict returns the exit, if any, that --fail-on asks for. The command's own warnings so far
// count too.
func (o *options) verdict(diags hcl.Diagnostics) error {
	hasAny := len(diags) > 0
	for range o.warned.Range {
		hasAny = true
	}
	if o.FailOn.Value == "error" && diags.HasErrors() || o.FailOn.Value == "warning" && hasAny {
		return &exit{status: statusFailure}
	}
	return nil
}

func severity(d *hcl.Diagnostic) (name, colour string) {
	if d.Severity == hcl.DiagError {
		return "Error", red
	}
	return "Warning", yellow
}

// print puts diagnostics on standard error, a line each, and returns those that are not ignored.
// It quotes no source, since that may end up in a log.
func (o *options) print(diags hcl.Diagnostics) hcl.Diagnostics {
	diags = o.unignored(diags)
	p := paletteFor(os.Stderr)
	for _, d := range diags {
		name, colour := severity(d)
		fmt.Fprintf(os.Stderr, "%s:%d: %s: %s [%s]\n", printable(d.Subject.Filename), d.Subject.Start.Line,
			p.paint(colour, name), printable(d.Summary+". "+d.Detail), hclmerge.CodeOf(d))
	}
	return diags
}

// report prints diagnostics, and returns the exit that --fail-on asks for.
func (o *options) report(diags hcl.Diagnostics) error { return o.verdict(o.print(diags)) }

// describe returns diagnostics as Terraform prints them.
func describe(diags hcl.Diagnostics, p palette) string {
	const width = 78
	var b strings.Builder
	for _, d := range diags {
		name, colour := severity(d)
		fmt.Fprintf(&b, "%s: %s [%s]\n\n", p.paint(colour, name), p.paint(bold, d.Summary), hclmerge.CodeOf(d))
		if line := excerpt(d); line == "" {
			fmt.Fprintf(&b, "  in %s\n\n", printable(d.Subject.Filename))
		} else {
			fmt.Fprintf(&b, "  on %s line %d:\n%4[2]d: %s\n\n", printable(d.Subject.Filename), d.Subject.Start.Line, line)
		}
		b.WriteString(wordwrap.WrapString(printable(d.Detail), width) + "\n\n")
	}
	return b.String()
}

// excerpt returns the line that d points at, or the part of it near that place.
// It is empty where d is about a whole file, which may not be safe to open.
func excerpt(d *hcl.Diagnostic) string {
	const before, after = 60, 100
	if code := hclmerge.CodeOf(d); code == "unreadable" || d.Subject.End.Byte == 0 {
		return ""
	}
	f, err := os.Open(d.Subject.Filename)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	from := max(d.Subject.Start.Byte-before, 0)
	at := d.Subject.Start.Byte - from
	text, err := io.ReadAll(io.NewSectionReader(f, int64(from), int64(at+after)))
	if err != nil || len(text) < at {
		return ""
	}
	start := bytes.LastIndexByte(text[:at], '\n') + 1
	rest, _, ended := bytes.Cut(text[start:], []byte("\n"))
	line := printable(strings.ToValidUTF8(strings.Trim(string(rest), "\r\ufeff"), ""))
	if start == 0 && from > 0 {
		line = "..." + line
	}
	if !ended && len(text) == at+after {
		line += "..."
	}
	return line
}
