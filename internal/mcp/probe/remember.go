package probe

import (
	"context"
	"time"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/jsontext"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/remembered"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// Remember stores the tools of a server that ran without the proxy. The proxy stores those of its
// own server itself.
func (l *ToolList) Remember(env platform.Env, server config.Server) {
	if l.proxied {
		return
	}
	greeting := jsontext.MapStrings(l.Greeting, l.secrets.MaskValues)
	tools := jsontext.MapStrings(l.Tools.JSON(), l.secrets.MaskValues)
	remembered.Of(env.StateDir(), server).SaveTools(greeting, toolset.Parse(tools))
}

// updateRemembered stores the tools of a saved server. Those of any other are stored when it is saved.
func (s Starts) updateRemembered(env platform.Env, toolList *ToolList, opts Options) {
	if toolList != nil && s.readings[0].target.saved && !opts.DryRun {
		toolList.Remember(env, s.readings[0].target.Server)
	}
}

// prepareOnDemand makes sure that an on-demand server has been seen in the folders where Cline is
// likely to start it next: this one, and for an editor the home folder. The proxy answers from
// memory only for a folder in which the server has really listed its tools.
func prepareOnDemand(ctx context.Context, l launch) {
	spec, wrapped, err := wrap.Read(l.Server)
	if !wrapped || err != nil || !spec.Options.Effective().OnDemand || l.dryRun {
		return
	}
	place := remembered.Of(spec.StateDir(l.env), spec.Server)
	for _, fromHere := range []bool{false, true} {
		l.fromHere = fromHere
		if !place.SeenIn(remembered.FolderOf(l.environment(), spec.Server)) {
			observe(ctx, l, nil)
		}
	}
}

// awaitOtherLists gives the proxy of an on-demand server time to learn its resources and prompts.
// It asks for them by itself, so asking again serves only to wait.
func (s *Session) awaitOtherLists(ctx context.Context) {
	const patience = 2 * time.Second
	spec, wrapped, _ := wrap.Read(s.seen.Server)
	if !wrapped || !spec.Options.Effective().OnDemand {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, min(patience, host.Timeout(s.seen.Timeout)))
	defer cancel()
	for _, method := range mcp.ListMethods {
		declared := s.seen.greeting.Get("capabilities." + mcp.CapabilityOf(method)).Exists()
		if declared && method != methodListTools {
			_, _ = s.exchange(ctx, method, "")
		}
	}
}
