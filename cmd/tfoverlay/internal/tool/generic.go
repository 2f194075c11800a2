package tool

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// This file is the profile of any program that we do not know, such as sh or a
// script. It guesses from the names of flags, and from what is on disk.

var (
	// takesKeyword matches the flags whose value is no path, though a directory may have
	// its name, as with "--framework terraform".
	takesKeyword = regexp.MustCompile(`^--((skip-)?framework|format|(misconfig-)?scanners|type|iac-type)$`)
	takesPattern = regexp.MustCompile(`^--?((skip|exclude|ignore|omit)(-(dir|file|path|module)s?)?|filter)$`)
	takesOutput  = regexp.MustCompile(`^--?(ignore-policy|cache-dir|o|output(-dir|-file-path)?)$`)
	// takesOther matches the flags that give a file some other part than to be scanned.
	takesOther = regexp.MustCompile(`skip|exclu|ignore|omit|filter|config|baseline|out|^-[eoxX]$`)
)

var (
	// orchestrators start other programs, some of which deploy or write.
	orchestrators  = []string{"terragrunt", "pre-commit"}
	secretScanners = []string{"gitleaks", "trufflehog", "detect-secrets", "ggshield", "secretlint", "semgrep", "kics"}
)

func readGeneric(argv []string) *Invocation {
	inv := &Invocation{Generic: true, Wide: true, program: argv[0], env: []string{trivyCache}}
	if slices.Contains(orchestrators, nameOf(argv[0])) {
		inv.Refused = nameOf(argv[0])
	}
	subcommand := trivySubcommand(argv)
	for i := 1; i < len(argv); i += len(inv.options[len(inv.options)-1].words) {
		o := guessOption(argv[i-1], argv[i:])
		if i == subcommand {
			o.role = Word
		}
		if o.role == MaybeScan && !exists(o.values[0]) {
			inv.Mentioned = append(inv.Mentioned, pathsWithin(argv[i])...)
		}
		inv.options = append(inv.options, o)
	}
	for _, o := range slices.Backward(inv.options) {
		if o.role != MaybeScan && o.role != MaybeFile || o.lead != "" || takesOther.MatchString(o.names) || !isFile(o.values[0]) {
			break
		}
		o.role = MaybeFile
	}
	if output := os.Getenv("TRIVY_OUTPUT"); output != "" {
		inv.imply(MaybeReport, output)
	}
	inv.readScript(argv)
	return inv
}

// guessOption returns the option that args start with. Before is the word before them.
func guessOption(before string, args []string) *option {
	o := &option{flag: flag{role: MaybeScan}, words: args[:1], values: args[:1]}
	name, value, hasValue := strings.Cut(args[0], "=")
	switch {
	case hasValue && !exists(args[0]) && !strings.HasPrefix(name, "/"):
		o.names, o.lead, o.values = name, name+"=", []string{value}
	case (args[0] == "-f" || args[0] == "--file") && len(args) > 1 && isFile(args[1]):
		end := 1 + slices.IndexFunc(append(slices.Clone(args[1:]), ""), func(arg string) bool { return !isFile(arg) })
		o.names, o.words, o.values = args[0], args[:end], args[1:end]
		if end > 2 {
			o.takes = several
		}
	case takesPattern.MatchString(args[0]) && len(args) > 1 && !isFlag(args[1]):
		o.names, o.words, o.values = args[0], args[:2], args[1:2]
	case isFlag(before) && before != "--" && !strings.Contains(before, "="):
		o.names = before
	}
	switch {
	case takesKeyword.MatchString(o.names):
		o.role = Word
	case takesPattern.MatchString(o.names) && !isFlag(o.values[0]):
		o.role, o.patterns = Skip, anywhere
	case takesOutput.MatchString(o.names):
		o.role = MaybeReport
	case (o.names == "-f" || o.names == "--file") && isFile(o.values[0]):
		o.role = MaybeFile
	}
	return o
}

// guessNeeds takes on the needs of the programs that some words mention.
func (inv *Invocation) guessNeeds(words []string) {
	inv.DataDir = os.Getenv("TF_DATA_DIR")
	uses := map[JSONUse]bool{}
	for i, word := range words {
		inv.Secrets = inv.Secrets || slices.Contains(secretScanners, nameOf(word))
		if p := profileOf(word); p != nil && p != &terraform { // Many a directory has that name.
			inner := Read(words[i:])
			inv.Inner = append(inv.Inner, inner)
			if inner.onlyJSON {
				inner.JSON = KeepJSON
			}
			inv.Secrets, inv.Fetches, inv.SkipsLinks = inv.Secrets || inner.Secrets, inv.Fetches || inner.Fetches, inv.SkipsLinks || p.needs.SkipsLinks
			inv.Rejects, uses[inner.JSON], inv.JSON = append(inv.Rejects, inner.Rejects...), true, inner.JSON
			for _, v := range inner.Values(Scan) {
				if v.File != "" {
					inv.Fixed = append(inv.Fixed, v.Text)
				}
			}
		}
	}
	if len(uses) > 1 {
		inv.JSON = ConvertJSON
	}
}

// trivySubcommand returns the index of Trivy's subcommand among some words, or -1.
// Many a repository has a directory called config.
func trivySubcommand(words []string) int {
	for i := slices.IndexFunc(words, func(word string) bool { return profileOf(word) == &trivy }); i >= 0 && i < len(words); i++ {
		if slices.Contains(trivyScans, words[i]) {
			return i
		}
	}
	return -1
}

func wordsOf(script string) []string {
	return strings.FieldsFunc(script, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"';&|()=`, r) })
}

// pathsWithin returns what may be paths to scan within an argument that is no path
// itself: in a shell's script, or after a flag's letter, as in -dinfra.
func pathsWithin(arg string) (paths []string) {
	words := wordsOf(arg)
	subcommand := trivySubcommand(words)
	for i, word := range words {
		switch {
		case len(word) > 2 && word[0] == '-' && word[1] != '-':
			paths = append(paths, word[2:])
		case i > 0 && i != subcommand && !takesKeyword.MatchString(words[i-1]) && !takesPattern.MatchString(words[i-1]) && !takesOutput.MatchString(words[i-1]):
			paths = append(paths, word)
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
