package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/sarif"
)

// placeholder stands, in a command, for the current directory's twin.
const placeholder = "{}"

func newExec(opts *options) *cobra.Command {
	e := execution{options: opts}
	cmd := &cobra.Command{
		Use:   "exec [flags] -- COMMAND [ARG...]",
		Short: "Run any program on a temporary export",
		Long: `Exec exports the root to a private temporary directory, runs COMMAND, and
removes the directory. In the arguments, {} stands for the current directory's
twin in the export. COMMAND runs in the real current directory and with no
shell, and its streams, signals and exit status are passed on.`,
		Example: `  tfoverlay exec -- trivy config {}
  tfoverlay exec --sarif -- tflint --chdir={} --format=sarif > tflint.sarif
  tfoverlay exec --root .. -- checkov --directory {}`,
		Args: func(_ *cobra.Command, args []string) error {
			if !slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, placeholder) }) {
				return errors.New("exec needs a command with {} where the directory to read goes, as in: tfoverlay exec -- trivy config {}")
			}
			return nil
		},
		RunE: action(e.run),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&e.root, "root", "", "the `DIR` to export (default the git work tree, else the current directory)")
	cmd.Flags().BoolVar(&e.sarif, "sarif", false, "take standard output for SARIF, and map each location to its origin")
	return cmd
}

type execution struct {
	*options
	root  string
	sarif bool
}

func (e *execution) run(command []string) (err error) {
	cwd, err := export.RealPath(".")
	if err != nil {
		return about("the current directory", err)
	}
	job, here, err := e.plan(cwd, command)
	if err != nil {
		return err
	}

	// Both are set before the tree exists, so that no signal can strand it. A
	// closed pipe becomes an error of the write.
	caught := interrupts()
	signals := make(chan os.Signal, len(caught))
	signal.Notify(signals, caught...)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), caught...)
	defer stop()

	temp, err := os.MkdirTemp("", "tfoverlay-")
	if err != nil {
		return about("cannot make a temporary directory in "+os.TempDir(), err)
	}
	defer func() {
		if failure := export.Remove(temp); failure != nil {
			err = fmt.Errorf("the temporary export is left behind, and may hold credentials: %w", failure)
		}
	}()
	// One level down, a path that leaves the root finds nothing of anyone's.
	copied, err := export.RealPath(filepath.Join(temp, cmp.Or(strings.Trim(filepath.Base(job.Root), `/\`), "root")))
	if err != nil {
		return err
	}
	if err := runJob(ctx, job, copied); ctx.Err() != nil {
		return &exit{status: signalStatus(<-signals)}
	} else if err != nil {
		return err
	}
	shownRoot, _ := filepath.Rel(cwd, job.Root) // Root holds cwd.
	warnOfGaps(job, shownRoot, "To include it, set --root to a directory that holds both.")
	verdict := e.report(under(shownRoot, diagnosticsFrom(job)))

	twin := filepath.Join(copied, filepath.FromSlash(here))
	argv := make([]string, len(command))
	for i, arg := range command {
		argv[i] = strings.ReplaceAll(arg, placeholder, twin)
	}
	if !e.sarif {
		return cmp.Or(runCommand(argv, os.Stdout, signals), verdict)
	}
	var out bytes.Buffer
	status := runCommand(argv, &out, signals)
	mapper := sarif.Mapper{View: job.View, Root: job.Root, Copy: copied, Dir: here}
	return cmp.Or(writeSARIF(mapper, out.Bytes(), status), verdict)
}

// plan returns the export that the command needs, and the current directory as
// a path in it.
func (e *execution) plan(cwd string, command []string) (job *export.Job, here string, err error) {
	root := cmp.Or(e.root, export.WorkTree(cwd), cwd)
	view, err := e.viewOf(root)
	if err != nil {
		return nil, "", err
	}
	job = &export.Job{View: view, Lenient: true}
	if job.Root, err = export.RealPath(root); err != nil {
		return nil, "", about(root, err)
	}
	here, inside := export.Within(job.Root, cwd)
	if !inside {
		return nil, "", &exit{statusUsage, fmt.Errorf("--root %s does not hold the current directory, which {} stands for", root)}
	}
	if !strings.Contains(command[0], placeholder) {
		if _, err := exec.LookPath(command[0]); err != nil {
			return nil, "", cannotRun(command[0], err)
		}
	}
	job.Ignored, job.Needed = export.IgnoredTrees(job.Root), []string{here}
	for _, arg := range command {
		if _, rest, ok := strings.Cut(filepath.ToSlash(arg), placeholder+"/"); ok {
			job.Needed = append(job.Needed, path.Join(here, rest))
		}
	}
	return job, here, nil
}

// diagnosticsFrom returns the trouble in what the command was pointed at, and
// in the local modules that this uses. The rest of the root is not its concern.
func diagnosticsFrom(job *export.Job) (diags hcl.Diagnostics) {
	seen := map[string]bool{}
	for _, dir := range job.Reached() {
		for _, d := range append(job.View.Diagnostics(dir), installedTrouble(job, dir)...) {
			if key := d.Error(); !seen[key] && job.Wrote(path.Dir(d.Subject.Filename)) {
				seen[key], diags = true, append(diags, d)
			}
		}
	}
	return diags
}

// runCommand returns the exit that passes on the command's status, if not 0.
func runCommand(argv []string, stdout io.Writer, signals <-chan os.Signal) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, stdout, os.Stderr
	cmd.WaitDelay = 2 * time.Second // A child of the command may keep the pipe open.
	if err := cmd.Start(); err != nil {
		return cannotRun(argv[0], err)
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case s := <-signals:
			_ = cmd.Process.Signal(s) // It has just ended, or on Windows has had the signal too.
		case err := <-ended:
			if cmd.ProcessState == nil {
				return err
			}
			status := cmd.ProcessState.ExitCode()
			if wait, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
				status = signalStatus(wait.Signal())
			}
			if status != 0 {
				return &exit{status: status}
			}
			return nil
		}
	}
}

func cannotRun(name string, err error) error {
	if lookup := new(exec.Error); errors.As(err, &lookup) {
		err = lookup.Err
	}
	return about("cannot run "+name, err)
}

// signalStatus returns the status that a shell gives a process ended by s.
func signalStatus(s os.Signal) int {
	number, _ := s.(syscall.Signal)
	return 128 + int(number)
}

// writeSARIF prints the command's output, mapped if it can be, and returns the
// command's own exit before any of ours.
func writeSARIF(mapper sarif.Mapper, output []byte, status error) error {
	mapped, err := mapper.Map(output)
	if err != nil {
		mapped, err = output, fmt.Errorf("the command's output is not SARIF, and is passed on unchanged: %w", err)
	}
	if _, failure := os.Stdout.Write(mapped); failure != nil {
		err = failure
	}
	if end := new(exit); errors.As(status, &end) {
		return &exit{end.status, err}
	}
	return cmp.Or(status, err)
}
