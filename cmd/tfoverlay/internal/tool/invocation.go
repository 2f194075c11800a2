package tool

import (
	"encoding/csv"
	"slices"
	"strings"
)

// An Invocation is a command line, as its program will understand it.
type Invocation struct {
	Needs
	// Generic says that we do not know the program, so it may do anything.
	Generic bool
	// Wide says that it may read all of the current directory's tree, beside what its
	// values name.
	Wide bool
	// Shallow says that it does not scan the directories below those that it is given.
	Shallow bool
	// OneTarget says that it takes only one path to scan.
	OneTarget bool
	// Refused names the command, if it deploys or starts others that do.
	Refused string
	// Remote is what it is told to scan, if that is not on this disk.
	Remote string
	// From is where the paths in its reports start, unless [BaseOf] knows better.
	From Base
	// Roots has the directories that FromScan stands for, if those are not the ones
	// that it scans.
	Roots []string
	// Mentioned has what may be paths to scan within its arguments, as in a shell's script.
	Mentioned []string
	// Reaches has the paths outside the current directory that a script may scan. ReachesTop
	// says that it asks git for the top of the work tree.
	Reaches    []string
	ReachesTop bool
	// Fixed has the absolute paths that reach a program where we cannot change them: through
	// a script, a variable in that, or the settings of a scanner that it starts.
	Fixed []string
	// Inner has the known programs that an unknown one seems to start.
	Inner []*Invocation

	program string
	profile *profile
	options []*option
	env     []string // to add to the environment
	// onlyJSON says that it reads no converted file, unless Rewrite changes its command line.
	onlyJSON bool
	// changedList is a settings file whose values Rewrite has changed, or nil.
	changedList yamlValue
}

// An option is one use of a flag, or an operand.
type option struct {
	flag
	values []string
	// words is how the command line has it. It is nil for what is set elsewhere.
	words []string
	// lead is the text before the value in its word, such as "--output=". If it is
	// empty, the flag is a word of its own or there is none.
	lead string
	// file is the settings file that has it, if any.
	file string
	// implied marks what the program does unasked. It cannot be changed.
	implied bool
	// store, if set, changes the values somewhere other than on the command line.
	store func(values []string)
}

// A Value is one that a program is given: on its command line, in its environment,
// or in a settings file.
type Value struct {
	Text string
	Role Role
	File string // the settings file, if it is from one
	// Lead is the text before it in its word, such as "--output=".
	Lead string
	// IsPartial says that a pattern to skip is only for some checks.
	IsPartial bool

	patterns patterns
}

// Read returns what a command line means. It reads the environment, and the
// program's settings files.
func Read(argv []string) *Invocation {
	p := profileOf(argv[0])
	if p == nil {
		return readGeneric(argv)
	}
	inv := &Invocation{Needs: p.needs, From: p.from, program: argv[0], profile: p}
	inv.parse(argv[1:])
	inv.readEnvironment()
	if p.settings != nil {
		inv.readSettings(p.settings(inv))
	}
	p.complete(inv)
	if inv.Wide { // A flag that we do not know may take a path.
		for _, o := range inv.options {
			if o.names == "" && o.role == Word {
				o.role = MaybeScan
			}
		}
	}
	return inv
}

// Values returns those that have any of some roles.
func (inv *Invocation) Values(roles ...Role) (values []Value) {
	for _, o := range inv.options {
		for i := 0; i < len(o.values) && slices.Contains(roles, o.role); i++ {
			values = append(values, o.value(i))
		}
	}
	return values
}

func (o *option) value(i int) Value {
	return Value{o.values[i], o.role, o.file, o.lead, o.store != nil, o.patterns}
}

// uses returns the options of a flag, by its long name, or the operands for "".
func (inv *Invocation) uses(name string) []*option {
	return slices.DeleteFunc(slices.Clone(inv.options), func(o *option) bool { return o.name() != name })
}

// texts returns all the values of a flag.
func (inv *Invocation) texts(name string) (texts []string) {
	for _, o := range inv.uses(name) {
		texts = append(texts, o.values...)
	}
	return texts
}

// last returns the value of a flag that holds only one, or else its default.
func (inv *Invocation) last(name, otherwise string) string {
	if texts := inv.texts(name); len(texts) > 0 {
		return texts[len(texts)-1]
	}
	return otherwise
}

// isOn reports whether a flag that is true or false is true.
func (inv *Invocation) isOn(name string) bool {
	uses := inv.uses(name)
	return len(uses) > 0 && slices.Contains([]string{"true", "t", "1"}, strings.ToLower(inv.last(name, "true")))
}

// imply adds paths that the program uses without being told.
func (inv *Invocation) imply(role Role, paths ...string) {
	inv.options = append(inv.options, &option{flag: flag{names: "implied", role: role}, values: paths, implied: true})
}

// A Twin is the copy that a program is to run in.
type Twin struct {
	Root string // the twin of the root of the disk
	Temp string // a private directory, for changed settings
	// Native says that it holds the native view, and HasJSON that some .tf.json files
	// are in it all the same.
	Native, HasJSON bool
	// Redirect returns the twin of an absolute path.
	Redirect func(path string) string
	// Fit returns what is to take the place of a value.
	Fit func(Value) []string
}

// Rewrite returns the command line for a twin, and what to add to the environment.
// A value that has to change goes on the command line, which beats the variable or
// the settings file that it came from.
func (inv *Invocation) Rewrite(t Twin) (argv, env []string, err error) {
	for _, o := range inv.options {
		if o.role == Word || o.implied {
			continue
		}
		var values []string
		for i := range o.values {
			for _, text := range t.Fit(o.value(i)) {
				if o.patterns != nil {
					text = o.patterns.inTwin(text, t)
				}
				values = append(values, text)
			}
		}
		o.set(values)
	}
	if inv.profile != nil && inv.profile.adapt != nil {
		err = inv.profile.adapt(inv, t)
	}
	argv = []string{inv.program}
	for _, o := range inv.options {
		argv = append(argv, o.words...)
	}
	return argv, inv.env, err
}

// set changes the values of an option, and spells it anew if they differ.
func (o *option) set(values []string) {
	if slices.Equal(values, o.values) {
		return
	}
	o.values = values
	if o.store != nil {
		o.store(values)
		return
	}
	var flagWord []string
	if len(o.words) > 1 {
		flagWord = o.words[:1]
	}
	if o.takes == commas {
		var list strings.Builder
		_ = csv.NewWriter(&list).WriteAll([][]string{values}) // A builder takes any write.
		values = []string{strings.TrimSuffix(list.String(), "\n")}
	}
	o.words = nil
	for i, value := range values {
		if i == 0 || o.takes != several {
			o.words = append(o.words, flagWord...)
		}
		o.words = append(o.words, o.lead+value)
	}
}
