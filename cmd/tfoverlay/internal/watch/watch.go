// Package watch looks at the processes that a launcher starts, such as those of make or a script.
//
// It polls, so it misses a process that lives for less than its interval. The alternatives, such as
// ptrace or a preloaded library, see every process but change how it runs, and are not portable.
package watch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// interval is short enough for the quickest scanner.
const interval = 50 * time.Millisecond

// A Sighting is a process as it was at one time.
type Sighting struct {
	PID  int32
	Argv []string
	At   time.Time
	// Dir is the working directory, and Environ the environment. A lineage has neither.
	Dir     string
	Environ []string
}

// LeadsTo reports whether the program of s is that of another sighting, or was replaced by it, as happens
// when a script calls exec.
func (s Sighting) LeadsTo(other Sighting) bool {
	return s.PID == other.PID && (slices.Equal(s.Argv, other.Argv) || s.At.Before(other.At))
}

// A Watcher watches the descendants of this process. Set its exported fields, and then call Start.
type Watcher struct {
	// Marker is a text that only the environment of a descendant holds. It identifies a background job
	// whose parent has ended.
	Marker string
	// IsOurs reports whether an executable is tfoverlay. Such a process is not watched, nor is any that it starts.
	IsOurs func(executable string) bool
	// See is called, from one goroutine, for each new descendant and whenever a descendant's command line changes.
	See func(Sighting)

	// known has every process that has been seen and still runs. The value is nil unless it is a descendant.
	known map[int32]*descendant
	// live has the descendants, each after its parent.
	live []*descendant
	// ledToOurs has the descendants that have become one of our programs, or started one.
	ledToOurs  []Sighting
	stop, done chan struct{}
}

type descendant struct {
	process *process.Process
	parent  *descendant // nil for a child of this process, or for an orphan
	last    Sighting    // zero until it has been seen
	// isSkipped says that it runs one of our programs, or was started by one.
	isSkipped bool
}

// Start starts to watch.
func (w *Watcher) Start() {
	w.known = map[int32]*descendant{}
	w.stop = make(chan struct{})
	w.done = make(chan struct{})
	earlier, _ := process.Pids() // Without a list of processes, nothing is ever seen.
	for _, pid := range earlier {
		w.known[pid] = nil
	}
	go w.run()
}

// Stop stops the watcher, so that See is not called again. It returns the last sighting of each process
// that was seen to become one of our programs, or to start one.
func (w *Watcher) Stop() (ledToOurs []Sighting) {
	close(w.stop)
	<-w.done
	return w.ledToOurs
}

func (w *Watcher) run() {
	defer close(w.done)
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-w.stop:
			return
		case <-ticker.C:
			w.poll()
		}
	}
}

func (w *Watcher) poll() {
	pids, err := process.Pids()
	if err != nil {
		return
	}
	isRunning := make(map[int32]bool, len(pids))
	for _, pid := range pids {
		isRunning[pid] = true
		w.meet(pid)
	}
	for pid := range w.known {
		if !isRunning[pid] {
			delete(w.known, pid)
		}
	}
	w.live = slices.DeleteFunc(w.live, func(d *descendant) bool { return !isRunning[d.process.Pid] })
	for _, d := range w.live {
		w.examine(d)
	}
}

// meet returns the descendant with a process ID, or nil if the process is none. It asks for the parent
// of a process only once, since that is most of the cost of a poll.
func (w *Watcher) meet(pid int32) *descendant {
	if d, isKnown := w.known[pid]; isKnown {
		return d
	}
	w.known[pid] = nil
	d := &descendant{process: &process.Process{Pid: pid}}
	parentID, err := d.process.Ppid()
	if err != nil {
		return nil
	}
	if int(parentID) != os.Getpid() {
		d.parent = w.meet(parentID)
		if d.parent == nil && !w.isMarked(d.process) {
			return nil
		}
	}
	w.known[pid] = d
	w.live = append(w.live, d)
	return d
}

func (w *Watcher) isMarked(p *process.Process) bool {
	environ, _ := p.Environ() // The environment of another user's process cannot be read.
	return slices.ContainsFunc(environ, func(entry string) bool { return strings.Contains(entry, w.Marker) })
}

// examine looks at a descendant again, since it may have replaced its program.
func (w *Watcher) examine(d *descendant) {
	if d.parent != nil && d.parent.isSkipped {
		d.isSkipped = true
	}
	if d.isSkipped {
		return
	}
	argv, argvErr := d.process.CmdlineSlice()
	executable, err := d.process.Exe()
	if err != nil || argvErr != nil {
		return // The process has ended, or is another user's.
	}
	if len(argv) == 0 || slices.Equal(argv, d.last.Argv) {
		return
	}
	if w.IsOurs(filepath.Clean(executable)) {
		// A new child is a copy of this process for a moment, until it starts its own program.
		if !slices.Equal(argv, os.Args) {
			w.skipOurs(d)
		}
		return
	}
	d.last = Sighting{PID: d.process.Pid, Argv: argv, At: time.Now()}
	d.last.Dir, err = d.process.Cwd()
	if err != nil {
		return
	}
	d.last.Environ, _ = d.process.Environ() // Not every system shows it.
	w.See(d.last)
}

// skipOurs stops watching a descendant that runs one of our programs, and notes what has led to it.
func (w *Watcher) skipOurs(ours *descendant) {
	ours.isSkipped = true
	for d := ours; d != nil; d = d.parent {
		w.ledToOurs = append(w.ledToOurs, d.last)
	}
}

// Lineage returns this process and its ancestors.
func Lineage() (lineage []Sighting) {
	const longest = 64 // On Windows, the IDs of parents that have ended may form a cycle.
	p := &process.Process{Pid: int32(os.Getpid())}
	for p.Pid > 1 && len(lineage) < longest {
		argv, _ := p.CmdlineSlice() // The ID and the time say nearly as much.
		lineage = append(lineage, Sighting{PID: p.Pid, Argv: argv, At: time.Now()})
		parent, _ := p.Ppid() // The parent of a process that has ended is 0.
		p = &process.Process{Pid: parent}
	}
	return lineage
}
