package cmd

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// exitInterrupted is the shell's convention for a command ended by Ctrl-C.
const exitInterrupted = 130

// interruptible returns a context that a signal cancels, so that locks are released and servers
// stopped. Work that never looks at it, such as parsing a huge file, is cut off a little later.
func (a *app) interruptible() context.Context {
	const secondSignalAfter, giveUpAfter = time.Second, 10 * time.Second
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	go func() {
		defer cancel()
		for range signals {
			if !a.editing.Load() {
				break
			}
		}
		// Not at once: one Ctrl-C can arrive twice, from the terminal and from a parent that passes it on.
		time.AfterFunc(secondSignalAfter, func() { signal.Stop(signals) })
		time.AfterFunc(giveUpAfter, func() { os.Exit(exitInterrupted) })
	}()
	return ctx
}
