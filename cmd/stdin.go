package cmd

import (
	"context"

	"clinectl/internal/diag"
	"clinectl/platform"
)

// readStdin reads all of stdin. Reading cannot be cancelled, and a signal must still end the command.
func (a *app) readStdin(ctx context.Context) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = platform.ReadAll("stdin", a.In)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err != nil {
			return nil, diag.Fail("cannot read stdin: %w", platform.Cause(err))
		}
		return data, nil
	}
}
