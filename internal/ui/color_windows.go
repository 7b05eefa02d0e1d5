package ui

import (
	"io"
	"os"

	"golang.org/x/sys/windows"
)

// The classic console shows colour codes as text until it is asked to obey them.
func enableColor(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	var mode uint32
	handle := windows.Handle(file.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
