package ui

import (
	"context"
	"os/exec"
	"slices"
	"time"

	"github.com/kballard/go-shellquote"

	"clinectl/platform"
)

// OpenBrowser shows a web address in $BROWSER or the system's browser, and does not wait for that to close.
func OpenBrowser(ctx context.Context, env platform.Env, address string) error {
	command := map[string][]string{"darwin": {"open"}, "windows": {"rundll32", "url.dll,FileProtocolHandler"}}[env.OS]
	switch chosen := env.Get("BROWSER"); {
	case platform.Exists(chosen):
		command = []string{chosen}
	case chosen != "":
		command, _ = shellquote.Split(chosen) // unclosed quotes leave what came before them
	}
	if len(command) == 0 {
		command = []string{"xdg-open"}
	}
	if i := slices.Index(command, "%s"); i > 0 {
		command[i] = address
	} else {
		command = append(command, address)
	}
	browser := exec.CommandContext(context.WithoutCancel(ctx), command[0], command[1:]...)
	if err := browser.Start(); err != nil {
		return err
	}
	// An opener that finds no browser fails at once. A browser that stays open is no failure.
	ended := make(chan error, 1)
	go func() { ended <- browser.Wait() }()
	select {
	case err := <-ended:
		return err
	case <-time.After(time.Second):
	case <-ctx.Done():
	}
	return nil
}
