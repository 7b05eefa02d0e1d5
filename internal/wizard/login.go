package wizard

import (
	"context"

	"clinectl/internal/servers"
)

// OfferLogin asks whether to log in to a server that has just been saved and waits for that. On a yes it returns the server's name.
func OfferLogin(ctx context.Context, manager servers.Manager, saved servers.Result) (name string, err error) {
	if len(saved.Verified) != 1 || !saved.Verified[0].Login || !manager.Prompter.CanAsk() || saved.DryRun {
		return "", nil
	}
	name = saved.Verified[0].Name
	if agreed, err := manager.Prompter.Confirm(ctx, "Log in to "+name+" now?", true); err != nil || !agreed {
		return "", err
	}
	return name, nil
}
