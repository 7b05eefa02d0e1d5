package ui

import (
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/muesli/cancelreader"
)

// keyboard is the input of one screen. Given the file itself, Bubble Tea closes its reader without
// waiting for it, and a reader that is left over swallows the first keys of the next question.
// A keyboard has no Name method, so Bubble Tea sets its modes but leaves the cancelling to Close.
type keyboard struct {
	io.Writer
	reader  cancelreader.CancelReader
	fd      uintptr
	reading sync.Mutex
	// interrupted is set by a Ctrl-C among the keys read. One that came together with the key that ends a screen gets to no other.
	interrupted atomic.Bool
}

// openKeyboard returns the input for a screen, and what ends all reading from it.
func openKeyboard(in *os.File) (input io.Reader, release func(), err error) {
	if runtime.GOOS == "windows" { // there Bubble Tea reads console events, for which it needs the file
		return in, func() {}, nil
	}
	reader, err := cancelreader.NewReader(in)
	if err != nil {
		return nil, nil, err
	}
	k := &keyboard{Writer: in, reader: reader, fd: in.Fd()}
	return k, sync.OnceFunc(func() { _ = k.Close() }), nil
}

func (k *keyboard) Fd() uintptr { return k.fd }

func (k *keyboard) Read(buffer []byte) (int, error) {
	k.reading.Lock()
	defer k.reading.Unlock()
	const ctrlC = 3
	n, err := k.reader.Read(buffer)
	if slices.Contains(buffer[:n], ctrlC) {
		k.interrupted.Store(true)
	}
	return n, err
}

// Close ends a read that is under way, and waits for it. The terminal stays open.
func (k *keyboard) Close() error {
	if k.reader.Cancel() {
		k.reading.Lock()
		defer k.reading.Unlock()
	}
	return k.reader.Close()
}
