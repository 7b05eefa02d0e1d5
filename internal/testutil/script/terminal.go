package script

import (
	"errors"
	"os"
	"os/exec"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/term"
)

// onTerminal makes a script command of what a person does at the terminal that the script has
// started.
func onTerminal(action func(*terminal, []string)) Command {
	return func(ts *testscript.TestScript, neg bool, args []string) {
		open, found := terminals.Load(ts)
		if !found || neg || len(args) == 0 {
			ts.Fatalf("this command takes arguments, cannot be negated, and must come after terminal")
		}
		action(open.(*terminal), args)
	}
}

func (t *terminal) typeText(args []string) { t.send(args[0]) }

func (t *terminal) answer(args []string) { t.send(args[0] + "\r") }

var terminals sync.Map // by script

// terminal is a pty with one program on it. It answers none of the program's queries.
type terminal struct {
	ts      *testscript.TestScript
	program *exec.Cmd
	pty     *os.File
	modes   *term.State // before the program started
	chunks  chan string // closed when the program has ended
	raw     string
	seen    int // how much of the squeezed text see has passed
}

func startTerminal(ts *testscript.TestScript, _ bool, args []string) {
	size := &pty.Winsize{Cols: 80, Rows: 24}
	if args[0] == "-unsized" {
		size = &pty.Winsize{}
		args = args[1:]
	}
	master, tty, err := pty.Open()
	ts.Check(err)
	defer tty.Close()
	ts.Check(pty.Setsize(master, size))
	t := &terminal{
		ts:      ts,
		pty:     master,
		program: exec.Command(args[0], args[1:]...),
		chunks:  make(chan string, 1<<12),
	}
	t.modes, err = term.GetState(int(master.Fd()))
	ts.Check(err)
	t.program.Dir = ts.MkAbs(".")
	t.program.Env = environ(ts)
	t.program.Stdin = tty
	t.program.Stdout = tty
	t.program.Stderr = tty
	t.program.SysProcAttr = ownSession()
	ts.Check(t.program.Start())
	terminals.Store(ts, t)
	ts.Defer(func() {
		terminals.Delete(ts)
		_ = t.program.Process.Kill()
		_ = t.program.Wait()
		_ = master.Close()
	})
	go func() {
		defer close(t.chunks)
		for buffer := make([]byte, 1<<16); ; {
			n, err := master.Read(buffer)
			if err != nil {
				return
			}
			t.chunks <- string(buffer[:n])
		}
	}()
}

// squeeze drops all white space, for which a renderer may move the cursor instead.
func squeeze(text string) string { return strings.Join(strings.Fields(ansi.Strip(text)), "") }

// read waits for more output, and reports whether there was any.
func (t *terminal) read() bool {
	select {
	case chunk, open := <-t.chunks:
		t.raw += chunk
		return open
	case <-time.After(20 * time.Second):
		t.ts.Fatalf("nothing more is drawn after:\n%s", ansi.Strip(t.raw))
		return false
	}
}

func (t *terminal) see(texts []string) {
	for _, text := range texts {
		for !strings.Contains(squeeze(t.raw)[t.seen:], squeeze(text)) {
			if !t.read() {
				t.ts.Fatalf("the program ended without %q:\n%s", text, ansi.Strip(t.raw))
			}
		}
		t.seen += strings.Index(squeeze(t.raw)[t.seen:], squeeze(text)) + len(squeeze(text))
	}
}

func (t *terminal) send(text string) {
	_, err := t.pty.WriteString(text)
	t.ts.Check(err)
}

func (t *terminal) unseen(args []string) {
	for deadline := time.Now().Add(time.Minute); t.hasFirstModes(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.ts.Fatalf("the echo stays on")
		}
	}
	t.send(args[0])
}

func (t *terminal) hasFirstModes() bool {
	modes, err := term.GetState(int(t.pty.Fd()))
	t.ts.Check(err)
	return reflect.DeepEqual(modes, t.modes)
}

func (t *terminal) press(keys []string) {
	codes := map[string]string{
		"enter": "\r", "esc": "\x1b", "up": "\x1b[A", "down": "\x1b[B",
		"space": " ", "backspace": "\x7f",
		"ctrl+c": "\x03", "ctrl+d": "\x04", "ctrl+u": "\x15", "enter,ctrl+c": "\r\x03",
	}
	for _, key := range keys {
		if codes[key] == "" {
			t.ts.Fatalf("unknown key %q", key)
		}
		t.send(codes[key])
	}
}

// paste marks the text only if the program has asked for that, as a terminal does.
func (t *terminal) paste(args []string) {
	text := strings.ReplaceAll(t.ts.ReadFile(args[0]), "\n", "\r")
	if t.isSet(ansi.SetModeBracketedPaste, ansi.ResetModeBracketedPaste) {
		text = ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd
	}
	t.send(text)
}

func (t *terminal) isSet(on, off string) bool {
	return strings.LastIndex(t.raw, on) > strings.LastIndex(t.raw, off)
}

func (t *terminal) ends(args []string) {
	for open := true; open; {
		open = t.read()
	}
	if err := t.program.Wait(); !errors.As(err, new(*exec.ExitError)) {
		t.ts.Check(err)
	}
	_, _ = t.ts.Stdout().Write([]byte(strings.ReplaceAll(ansi.Strip(t.raw), "\r", "")))
	_, _ = t.ts.Stderr().Write([]byte(strconv.Quote(t.raw) + "\n"))
	if code := strconv.Itoa(t.program.ProcessState.ExitCode()); code != args[0] {
		t.ts.Fatalf("exit code %s, want %s", code, args[0])
	}
	hidesCursor := t.isSet(ansi.HideCursor, ansi.ShowCursor)
	marksPastes := t.isSet(ansi.SetModeBracketedPaste, ansi.ResetModeBracketedPaste)
	if !t.hasFirstModes() || hidesCursor || marksPastes {
		t.ts.Fatalf("the terminal was not restored")
	}
}
