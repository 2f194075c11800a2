// Package watch looks at the processes that a launcher starts, such as those of make or a script.
//
// It polls, so it misses a process that lives for less than its interval. The alternatives, such as
// ptrace or a preloaded library, see every process but change how it runs, and are not portable.
package watch

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// interval is short enough for the quickest scanner.
const interval = 50 * time.Millisecond

// A Sighting is a process as it was at one time.
type Sighting struct {
	PID  int32
	Argv []string
	Dir  string // its working directory
	At   time.Time
}

// LeadsTo reports whether another sighting is of the same run of a program, or of what that program went
// on to become. An earlier command line of the process, before it replaced its program, is neither.
func (s Sighting) LeadsTo(other Sighting) bool {
	return s.PID == other.PID && (slices.Equal(s.Argv, other.Argv) || s.At.Before(other.At))
}

// A Watcher watches the descendants of this process.
type Watcher struct {
	isOurs func(executable string) bool
	see    func(Sighting)

	// known has every process that has been seen and still runs. One that is no descendant is nil.
	known map[int32]*descendant
	// live has the descendants, each after its parent.
	live       []*descendant
	stop, done chan struct{}
}

type descendant struct {
	process *process.Process
	parent  *descendant // nil for a child of ours
	argv    []string    // as last seen
	// isHidden says that it is one of our own programs, was started by one, or could not be examined.
	isHidden bool
}

// Start starts to watch. It calls see, from one goroutine, for each new descendant and whenever a
// descendant's command line changes. It passes over the processes whose executable is ours, and all
// that those start.
func Start(isOurs func(executable string) bool, see func(Sighting)) *Watcher {
	w := &Watcher{isOurs: isOurs, see: see, known: map[int32]*descendant{}, stop: make(chan struct{}), done: make(chan struct{})}
	earlier, _ := process.Pids() // Without a list of processes, nothing is ever seen.
	for _, pid := range earlier {
		w.known[pid] = nil
	}
	go w.run()
	return w
}

// Stop stops the watcher. When it returns, see is not called again.
func (w *Watcher) Stop() {
	close(w.stop)
	<-w.done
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
		if d.parent == nil {
			return nil
		}
	}
	w.known[pid] = d
	w.live = append(w.live, d)
	return d
}

// examine looks at a descendant again, since it may have replaced its program.
func (w *Watcher) examine(d *descendant) {
	if d.isHidden || d.parent != nil && d.parent.isHidden {
		d.isHidden = true
		return
	}
	argv, argvErr := d.process.CmdlineSlice()
	executable, err := d.process.Exe()
	if err != nil || argvErr != nil {
		// The process has ended, or is another user's. If it has never been seen, it may have been ours.
		d.isHidden = d.argv == nil
		return
	}
	if w.isOurs(filepath.Clean(executable)) {
		// A child of ours also has our executable for a moment, until it starts its own program.
		d.isHidden = len(argv) > 0 && !slices.Equal(argv, os.Args)
		return
	}
	if slices.Equal(argv, d.argv) {
		return
	}
	d.argv = argv
	if dir, err := d.process.Cwd(); err == nil && len(argv) > 0 {
		w.see(Sighting{d.process.Pid, argv, dir, time.Now()})
	}
}

// Lineage returns this process and its ancestors, without their directories.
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
