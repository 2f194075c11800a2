package twin

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// This file is what we know of scanners' command lines: which words are paths,
// and what part a path plays.

var (
	// namesNoPath matches the flags whose value is a keyword, though a directory may
	// have its name, as with "--framework terraform".
	namesNoPath = regexp.MustCompile(`^--((skip-)?framework|format|(misconfig-)?scanners|type|iac-type)$`)
	// namesNoScan matches those whose value is a directory, but not one to scan.
	namesNoScan = regexp.MustCompile(`^--?(skip-(dir|file|path)s?|exclude(-dirs?|-paths?)?|ignore-(module|policy)|cache-dir|o|output(-dir|-file-path)?)$`)
	// mayTakeAFile matches those that give a file some other part than to be read.
	mayTakeAFile = regexp.MustCompile(`skip|exclu|ignore|omit|filter|config|baseline|out|^-[eoxX]$`)
)

func isFileFlag(flag string) bool { return flag == "-f" || flag == "--file" }

func isTrivy(word string) bool { return strings.TrimSuffix(filepath.Base(word), ".exe") == "trivy" }

// subcommandOf returns the index of Trivy's subcommand among some words, or -1.
// Many a repository has a directory called config.
func subcommandOf(words []string) int {
	for i := slices.IndexFunc(words, isTrivy); i >= 0 && i < len(words); i++ {
		if slices.Contains([]string{"config", "conf", "filesystem", "fs", "repository", "repo"}, words[i]) {
			return i
		}
	}
	return -1
}

// wordsWithin returns what may be paths to scan within an argument that is no path
// itself: in a shell's script, or after a flag's letter, as in -dinfra.
func wordsWithin(text string) (paths []string) {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"';&|()=`, r) })
	subcommand := subcommandOf(words)
	for i, word := range words {
		switch {
		case len(word) > 2 && word[0] == '-' && word[1] != '-':
			paths = append(paths, word[2:])
		case i > 0 && i != subcommand && !namesNoPath.MatchString(words[i-1]) && !namesNoScan.MatchString(words[i-1]):
			paths = append(paths, word)
		}
	}
	return paths
}

// reportsInEnvironment returns the paths of the reports that variables name.
func reportsInEnvironment() []string { return []string{os.Getenv("TRIVY_OUTPUT")} }
