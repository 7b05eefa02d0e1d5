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
}

// Plus adds two costs.
func (c Cost) Plus(other Cost) Cost { return Cost{c.Tools + other.Tools, c.Tokens + other.Tokens} }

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
	offered := tools.Where(func(tool toolset.Tool) bool { return tool.IsWhole() && !tool.IsForApp() }).
		Offered(entry.Proxy.Effective(), entry.AutoApprove)
	return Cost{Tools: len(offered), Tokens: offered.Tokens(entry.Name)}
}

// Remembered returns the tools that an entry's server had when it was last seen.
func Remembered(env platform.Env, entry live.Entry) (toolset.List, bool) {
	return remembered.Of(env.StateDir(), entry.Server).Tools()
}

// Remember keeps what a start showed, so that the server need not be started to tell.
func (m Manager) Remember(entry live.Entry, listing *probe.Listing) {
	if listing != nil && !m.DryRun {
		listing.Remember(m.Env, entry.Server)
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
