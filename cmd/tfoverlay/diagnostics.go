package main

import (
	"bytes"
	"cmp"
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
		if d.Subject != nil {
			d.Subject.Filename = shown(d.Subject.Filename)
		}
	}
	return diags
}

// note prints one line on stderr.
func note(message string) { fmt.Fprintln(os.Stderr, "tfoverlay:", printable(message)) }

// unignored returns diags without repeats, and without the diagnostics that --ignore names.
func (o *options) unignored(diags hcl.Diagnostics) (kept hcl.Diagnostics) {
	seen := map[string]bool{}
	for _, d := range diags {
		text := d.Error()
		if !seen[text] && !o.isIgnored(d) {
			kept = append(kept, d)
		}
		seen[text] = true
	}
	return kept
}

func (o *options) isIgnored(d *hcl.Diagnostic) bool {
	code := hclmerge.CodeOf(d)
	if d.Subject == nil || o.Ignore[code] == nil {
		return o.Ignore.Match(code, "")
	}
	file, _ := realEntry(d.Subject.Filename) // A path that cannot be resolved matches only by its name.
	return o.Ignore.Match(code, file)
}

// failure returns the first diagnostic that is a failure according to --fail-on, or nil.
func (o *options) failure(diags hcl.Diagnostics) *hcl.Diagnostic {
	if o.FailOn.Value == "never" {
		return nil
	}
	for _, d := range diags {
		if d.Severity == hcl.DiagError || o.FailOn.Value == "warning" {
			return d
		}
	}
	return nil
}

// verdict returns an [exit] if some diagnostic is a failure, and otherwise nil.
func (o *options) verdict(diags hcl.Diagnostics) error {
	if o.failure(diags) != nil {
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

// print prints the diagnostics that are not ignored on stderr, one to a line and errors first. It
// returns all of them, though it prints only the first few.
func (o *options) print(diags hcl.Diagnostics) hcl.Diagnostics {
	const most = 20
	diags = o.unignored(diags)
	slices.SortStableFunc(diags, func(a, b *hcl.Diagnostic) int { return cmp.Compare(a.Severity, b.Severity) })
	shown := min(len(diags), most)
	for _, d := range diags[:shown] {
		fmt.Fprintln(os.Stderr, oneLine(d, paletteFor(os.Stderr)))
	}
	if rest := diags[shown:]; len(rest) > 0 {
		note(fmt.Sprintf("%d more are not shown: %s. tfoverlay check lists all those of the modules.", len(rest), tally(rest)))
	}
	return diags
}

// tally counts diagnostics in words.
func tally(diags hcl.Diagnostics) string {
	errors := len(diags.Errs())
	return count(errors, "error") + " and " + count(len(diags)-errors, "warning")
}

// oneLine returns a diagnostic as one line. It quotes no source text, since the line may end up in a log.
func oneLine(d *hcl.Diagnostic, p palette) string {
	place := "tfoverlay"
	if d.Subject != nil {
		place = fmt.Sprintf("%s:%d", printable(d.Subject.Filename), d.Subject.Start.Line)
	}
	name, colour := severity(d)
	return fmt.Sprintf("%s: %s: %s [%s]", place, p.paint(colour, name), printable(d.Summary+". "+d.Detail), hclmerge.CodeOf(d))
}

// report prints diagnostics, and returns their verdict.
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

// excerpt returns the line that d points at. Of a long line, it returns the part near the place.
// It returns "" if d is about a whole file, since that file may be a pipe, and opening it would hang.
func excerpt(d *hcl.Diagnostic) string {
	const before, after = 60, 100
	if hclmerge.CodeOf(d) == hclmerge.CodeUnreadable || d.Subject.End.Byte == 0 {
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
	rest, _, hasLineEnd := bytes.Cut(text[start:], []byte("\n"))
	line := strings.Trim(string(rest), "\r\ufeff")
	line = printable(strings.ToValidUTF8(line, "")) // The cut may have split a character.
	if start == 0 && from > 0 {
		line = "..." + line
	}
	if !hasLineEnd && len(text) == at+after {
		line += "..."
	}
	return line
}
