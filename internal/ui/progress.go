package ui

import (
	"fmt"
	"time"

	"github.com/clipperhouse/displaywidth"

	"clinectl/internal/diag"
)

// Progress shows that something slow is under way, until stop is called. A terminal gets a spinner
// with the time so far; anything else gets one line, and only if the wait is long.
func (c Console) Progress(label string) (stop func()) {
	done := make(chan struct{})
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		if c.Err.Width > 0 && !c.Accessible {
			c.spin(label, done)
			return
		}
		select {
		case <-done:
		case <-time.After(2 * time.Second):
			c.Err.Line("%s…", label)
		}
	}()
	return func() {
		close(done)
		<-finished
	}
}

func (c Console) spin(label string, done <-chan struct{}) {
	const clearLine = "\r\x1b[K"
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	start := time.Now()
	label = displaywidth.TruncateString(diag.SafeLine(label), c.Err.Width-len("x  (1000s) "), "…")
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for frame := 0; ; frame++ {
		select {
		case <-done:
			if frame > 0 {
				_, _ = fmt.Fprint(c.Err.W, clearLine)
			}
			return
		case <-ticker.C:
			_, _ = fmt.Fprintf(c.Err.W, "%s%c %s (%.0fs)", clearLine, frames[frame%len(frames)], label, time.Since(start).Seconds())
		}
	}
}
