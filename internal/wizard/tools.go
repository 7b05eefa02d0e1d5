package wizard

import (
	"context"
	"slices"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/internal/ui"
)

// cost is what the tools that the person keeps add to every request.
func (a answers) cost() servers.Cost {
	if started := a.Checked.Probe; started != nil && started.ToolList != nil {
		return servers.CostOf(live.Entry{Server: a.Server, Proxy: wrap.Options{DenyTools: a.Deny}}, started.ToolList.Tools)
	}
	return servers.Cost{}
}

// offerFewerTools lets the person leave out tools of a server that costs more than Cline's own prompt.
func (w *wizard) offerFewerTools(ctx context.Context) (err error) {
	if cost := w.answers.cost(); cost.Tokens < host.OwnTokens || cost.Tools < 2 {
		return nil
	}
	w.answers.Deny, err = w.manager.PickTools(ctx, live.Entry{Server: w.answers.Server}, w.answers.Checked.Probe.ToolList.Tools)
	return err
}

func (w *wizard) offerApproval(ctx context.Context) error {
	server := &w.answers.Server
	result := w.answers.Checked.Probe
	if result == nil || len(server.AutoApprove) > 0 {
		return nil
	}
	menu := ui.Menu{
		Title: "Which tools may run without asking?", Back: true,
		Help: "None is the safe choice. Only older editor extensions read this list.",
	}
	for _, tool := range result.Tools {
		option := ui.Option{Label: tool.Name, Detail: w.answers.Hidden.Text(tool.Description)}
		if tool.ReadOnly {
			option.Detail = "(read-only) " + option.Detail
		}
		if (wrap.Options{DenyTools: w.answers.Deny}).Allows(tool.Name) {
			menu.Options = append(menu.Options, option)
		}
	}
	if len(menu.Options) == 0 {
		return nil
	}
	ticked, err := w.SelectMany(ctx, menu)
	for _, i := range ticked {
		server.AutoApprove = append(slices.Clip(server.AutoApprove), menu.Options[i].Label)
	}
	return err
}
