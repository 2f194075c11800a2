package trivy

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// This file reads Trivy's log, which is the only place where Trivy says what it has skipped.

// A logLine is a time, a level, a message and some fields, separated by tabs.
type logLine string

// says reports whether a line's message is from the given part of Trivy and has the given start, as in "[terraform
// evaluator] Failed to load module".
func (l logLine) says(part, start string) bool {
	return strings.Contains(string(l), "\t["+part+"] "+start)
}

// field returns the last quoted value of a key, or "".
func (l logLine) field(key string) (value string) {
	for _, match := range quotedField.FindAllStringSubmatch(string(l), -1) {
		if match[1] == key {
			value, _ = strconv.Unquote(match[2]) // Trivy quotes as Go does.
		}
	}
	return value
}

// quotedField matches a field such as file_path="main.tf". The groups are the key and the quoted value.
var quotedField = regexp.MustCompile(`(\w+)=("(?:[^"\\]|\\.)*")`)

func linesOf(log string) (lines []logLine) {
	for line := range strings.Lines(report.Uncoloured(log)) {
		lines = append(lines, logLine(strings.TrimSpace(line)))
	}
	return lines
}

// A droppedFile is a file that Trivy could not parse.
type droppedFile struct {
	path        string
	unknownType string // the block type that Trivy does not know, if that is the reason
}

var unknownBlock = regexp.MustCompile(`Blocks of type "(\w+)" are not expected`)

// droppedIn returns the files that a log says Trivy could not parse.
func droppedIn(log string) (files []droppedFile) {
	for _, line := range linesOf(log) {
		if !strings.Contains(string(line), "ERROR\t[terraform parser]") || line.field("file_path") == "" {
			continue
		}
		file := droppedFile{path: line.field("file_path")}
		if match := unknownBlock.FindStringSubmatch(line.field("err")); match != nil {
			file.unknownType = match[1]
		}
		files = append(files, file)
	}
	return files
}

// unparsedIn returns the paths of the files that Trivy could not parse, in order.
func unparsedIn(log string) (paths []string) {
	for _, file := range droppedIn(log) {
		paths = append(paths, file.path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// firstLine matches a place such as "main.tf:7-9". The groups are the path and the first line.
var firstLine = regexp.MustCompile(`^(.*):(\d+)(?:-\d+)?$`)

// unloadedIn returns the module calls that Trivy could not follow.
func unloadedIn(log string) (calls []scanner.Unloaded) {
	for _, line := range linesOf(log) {
		if !line.says("terraform evaluator", "Failed to load module") {
			continue
		}
		if match := firstLine.FindStringSubmatch(line.field("loc")); match != nil {
			number, _ := strconv.Atoi(match[2]) // The only possible error is an overflow, and no file has such a line.
			calls = append(calls, scanner.Unloaded{Call: scanner.PlaceAt(match[1], number, number)})
		}
	}
	return calls
}

// An unexpanded block is one that Trivy has not turned into instances.
type unexpanded struct {
	site
	reason reason
}

// A reason says why a block is unexpanded.
type reason int

const (
	noInstances    reason = iota // Trivy has worked out that the block has no instances.
	unknownForEach               // Trivy cannot evaluate the block's for_each.
	unknownDynamic               // Trivy checks the block, but without a dynamic block whose for_each it cannot evaluate.
)

// unexpandedIn returns the unexpanded blocks in the log of a run with --debug. Trivy evaluates one root module
// after another, so a block belongs to the root module that the log named last.
func unexpandedIn(log string) (blocks []unexpanded) {
	root := "."
	for _, line := range linesOf(log) {
		var why reason
		switch {
		case line.says("terraform scanner", "Scanning root module"):
			root = line.field("file_path")
			continue
		case line.says("terraform evaluator", "Failed to expand block"):
			why = unknownForEach
		case line.says("terraform evaluator", "Failed to expand dynamic block"):
			why = unknownDynamic
		case line.says("terraform evaluator", "Expanded block") && strings.HasSuffix(string(line), " clones=0"):
			why = noInstances
		default:
			continue
		}
		block := unexpanded{site{root, withoutKeys(line.field("block"))}, why}
		if !slices.Contains(blocks, block) {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// instanceKey matches a key such as [0] or ["eu"].
var instanceKey = regexp.MustCompile(`\[(\d+|"(?:[^"\\]|\\.)*")\]`)

// withoutKeys returns an address from Trivy's log or report without its instance keys.
func withoutKeys(address string) string { return instanceKey.ReplaceAllString(address, "") }
