package proc

import (
	"context"
	"time"
)

// Finish closes the server's stdin, gives it until wait has passed or ctx ends to go by itself, and
// then ends what is left of its tree. Unlike Stop it leaves Stdout to be read to its end.
func (p *Process) Finish(ctx context.Context, wait time.Duration) {
	p.tree.survey()
	_ = p.Stdin.Close()
	select {
	case <-p.exited:
	case <-ctx.Done():
	case <-time.After(wait):
	}
	p.end()
	<-p.done
}
