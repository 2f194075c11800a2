//go:build unix

package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/need"
)

func interrupted() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	signals <- syscall.SIGTERM
	return signals
}

func TestUntilWaitsForWorkThatStops(t *testing.T) {
	stopped := false
	err := Until(interrupted(), func(ctx context.Context) error {
		<-ctx.Done()
		stopped = true
		return nil
	})
	if i := (Interrupt{}); !errors.As(err, &i) || i.Status() != 143 || !stopped {
		t.Errorf("got %v, and stopped is %v", err, stopped)
	}
}

func TestUntilLeavesWorkThatNeverStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if err := Until(interrupted(), func(context.Context) error { <-t.Context().Done(); return nil }); !errors.As(err, new(Interrupt)) {
			t.Errorf("got %v", err)
		}
	})
}

func TestRunReturnsTheStatusThatAShellWould(t *testing.T) {
	need.Program(t, "sh")
	for script, want := range map[string]int{"true": 0, "exit 7": 7, "kill -KILL $$": 137} {
		if status, err := Run(exec.Command("sh", "-c", script), nil, nil); status != want || err != nil {
			t.Errorf("%s: got %d, %v", script, status, err)
		}
	}
	if status, err := Run(exec.Command("sleep", "60"), interrupted(), nil); status != 143 || err != nil {
		t.Errorf("at a signal: got %d, %v", status, err)
	}
}

func TestEachStreamHasAFilterOfItsOwn(t *testing.T) {
	need.Program(t, "sh")
	for _, stream := range []**os.File{&os.Stdout, &os.Stderr} {
		f, err := os.CreateTemp(t.TempDir(), "")
		if err != nil {
			t.Fatal(err)
		}
		old := *stream
		*stream = f
		defer func() { *stream = old }()
	}
	var mu sync.Mutex
	var got []string
	// The child in the background keeps both streams open after the command has ended.
	_, err := Run(exec.Command("sh", "-c", "printf a; printf b >&2; printf c; sleep 3 & :"), nil, func(_ io.Writer, chunks <-chan []byte) error {
		text := ""
		for chunk := range chunks {
			text += string(chunk)
		}
		mu.Lock()
		defer mu.Unlock()
		got = append(got, text)
		return nil
	})
	if slices.Sort(got); err != nil || !slices.Equal(got, []string{"ac", "b"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
