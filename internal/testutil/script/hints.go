package script

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/term"
)

// Whenever a script's clinectl names a command to run next, that command is tried at once, in the
// state that produced it. A hint that does not work fails the script when it ends.
const (
	hintLogVariable    = "TEST_HINT_LOG"    // the file that collects the failures
	hintParentVariable = "TEST_HINT_PARENT" // the test's process: a server's clinectl is left alone
)

// watchHints makes a script fail if its clinectl prints a hint that does not work.
func watchHints(env *testscript.Env) {
	t := env.T().(testing.TB)
	log := filepath.Join(t.TempDir(), "hints") // outside $WORK, whose files scripts compare
	env.Setenv(hintLogVariable, log)
	env.Setenv(hintParentVariable, strconv.Itoa(os.Getpid()))
	env.Defer(func() {
		if failures, err := os.ReadFile(log); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("these hints do not work:\n%s", failures)
		}
	})
}

// runAndTryHints runs clinectl, and then tries the hints that it has printed.
func runAndTryHints(clinectl func() int) int {
	// Under Wine each further process takes half a second, and the hints are those of Unix.
	if !printsToScript() || runtime.GOOS == "windows" {
		return clinectl()
	}
	stopStdout := tap(&os.Stdout)
	stopStderr := tap(&os.Stderr)
	code := clinectl()
	output := stopStdout() + "\n" + stopStderr()

	var failures []string
	for _, found := range hintsIn(output) {
		if problem := found.try(); problem != "" {
			failures = append(failures, "clinectl "+strings.Join(os.Args[1:], " ")+
				"\n  says: "+found.line+"\n  but: "+problem+"\n")
		}
	}
	if len(failures) > 0 {
		appendToFile(os.Getenv(hintLogVariable), strings.Join(failures, ""))
	}
	return code
}

// printsToScript is true of a clinectl that a script has started itself, and that prints messages.
func printsToScript() bool {
	isScripts := os.Getenv(hintParentVariable) == strconv.Itoa(os.Getppid())
	printsOtherText := slices.ContainsFunc(os.Args[1:], func(arg string) bool {
		return slices.Contains([]string{"proxy", "route", "help", "--help", "-h", "completion"}, arg)
	})
	return isScripts && !printsOtherText && !term.IsTerminal(int(os.Stderr.Fd()))
}

// tap passes on what is written to a standard stream. Stop returns a copy of it.
func tap(stream **os.File) (stop func() string) {
	reader, writer, err := os.Pipe()
	if err != nil {
		panic(err)
	}
	original := *stream
	*stream = writer
	copied := make(chan string, 1)
	go func() {
		text, _ := io.ReadAll(io.TeeReader(reader, original))
		copied <- string(text)
	}()
	return func() string {
		*stream = original
		_ = writer.Close()
		select {
		case text := <-copied:
			return text
		case <-time.After(10 * time.Second): // a program that clinectl started still holds the pipe
			return ""
		}
	}
}

func appendToFile(path, text string) {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		panic(err)
	}
	defer file.Close()
	if _, err := file.WriteString(text); err != nil {
		panic(err)
	}
}
