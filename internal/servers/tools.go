package servers

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/remembered"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// Cost is what a server's tools add to every request.
type Cost struct {
	Tools  int `json:"tools"`
	Tokens int `json:"tokens"`
	// Indexed is how many tools the model can reach, if an index stands for some of them.
	Indexed int `json:"indexed,omitempty"`
}

// Plus adds the tools and tokens of two costs.
func (c Cost) Plus(other Cost) Cost {
	return Cost{Tools: c.Tools + other.Tools, Tokens: c.Tokens + other.Tokens}
}

// DescribeTools gives "3 tools", or "24 tools, indexed".
func (c Cost) DescribeTools() string {
	if c.Indexed > 0 {
		return diag.Count(c.Indexed, "tool") + ", indexed"
	}
	return diag.Count(c.Tools, "tool")
}

// Findings notes a total that is out of hand.
func (c Cost) Findings() []diag.Finding {
	const manyTokens, manyTools = 20_000, 100
	if c.Tokens < manyTokens && c.Tools < manyTools {
		return nil
	}
	message := fmt.Sprintf("the model gets %s here, about %s tokens with every request", diag.Count(c.Tools, "tool"),
		humanize.Comma(int64(c.Tokens)))
	return []diag.Finding{ruleCostly.Finding(nil, message, "see what would save most with: clinectl context")}
}

// Sentence says the cost to a person.
func (c Cost) Sentence() string {
	return fmt.Sprintf("Its tools add about %s tokens to every request.", humanize.Comma(int64(c.Tokens)))
}

// CostOf estimates what the model gets of these tools through this entry.
func CostOf(entry live.Entry, tools toolset.List) Cost {
	return costOfOffer(toolset.Offer{Options: entry.Proxy.Effective(), Approved: entry.AutoApprove}, entry, tools)
}

// CostOn is CostOf under the rules that Cline has on this machine, such as its hooks.
func CostOn(env platform.Env, entry live.Entry, tools toolset.List) Cost {
	return costOfOffer(offerOf(env, entry), entry, tools)
}

func costOfOffer(offer toolset.Offer, entry live.Entry, tools toolset.List) Cost {
	loaded := tools.Where(func(tool toolset.Tool) bool { return tool.IsWhole() && !tool.IsForApp() })
	if !entry.Wrapped && entry.Proxy.IsZero() { // Only the proxy repairs schemas.
		return Cost{Tools: len(loaded), Tokens: loaded.Tokens(entry.Name)}
	}
	offered := offer.Of(loaded)
	return Cost{
		Tools:   len(offered),
		Tokens:  offered.Tokens(entry.Name),
		Indexed: len(offer.Indexed(loaded)),
	}
}

func offerOf(env platform.Env, entry live.Entry) toolset.Offer {
	return toolset.NewOffer(env, wrap.Spec{Server: entry.Server, Options: entry.Proxy})
}

// Remembered returns the tools that an entry's server had when it was last seen.
func Remembered(env platform.Env, entry live.Entry) (toolset.List, bool) {
	return remembered.Of(env.StateDir(), entry.Server).Tools()
}

// Remember keeps what a start showed, so that the server need not be started to tell.
func (m Manager) Remember(entry live.Entry, toolList *probe.ToolList) {
	if toolList != nil && !m.DryRun {
		toolList.Remember(m.Env, entry.Server)
	}
}

// List starts entries all at once, disabled or not, to learn their tools.
func (m Manager) List(ctx context.Context, entries []live.Entry) ([]probe.Result, error) {
	if err := m.MayStart(); err != nil {
		return nil, err
	}
	toStart := make([]candidate, len(entries))
	for i, entry := range entries {
		toStart[i] = candidate{Server: entry.Server, login: entry.Login, hosts: host.RunsInShell}
		unfiltered := wrap.Spec{Server: entry.Server, Options: wrap.Options{Login: entry.Proxy.Login}}
		if outer, err := wrap.Outer(m.Env, unfiltered); err == nil && entry.Wrapped && !entry.Login.HasTokens() {
			toStart[i].Server = outer
		}
		toStart[i].Disabled = false
	}
	return m.verifyAll(ctx, toStart, nil), ctx.Err()
}
