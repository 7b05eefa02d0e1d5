package setup

import (
	"context"

	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
)

// Gain is what a setup saves in this folder. Its tokens are estimates.
type Gain struct {
	Before servers.Cost         `json:"before"` // the tools of all servers, in every request
	After  servers.Cost         `json:"after"`
	Costs  []servers.CostChange `json:"costs"` // of each server whose tools are known
	// StartMS is how long the slowest server took to start, of those for which a task no longer waits.
	StartMS int64 `json:"startMs"`
}

func (p *planner) started(name string) *probe.Result {
	for _, checked := range p.checked {
		if checked.Name == name {
			return checked.Probe
		}
	}
	return nil
}

// toolsOf returns the tools that the check has seen, or else those that were remembered.
func (p *planner) toolsOf(entry live.Entry) (toolset.List, bool) {
	if result := p.started(entry.Name); result != nil && result.ToolList != nil {
		return result.ToolList.Tools, true
	}
	return servers.Remembered(p.Manager.Env, entry)
}

func (p *planner) measure(context.Context) error {
	after, err := p.Manager.FilesAfter(p.plan)
	if err != nil {
		return err
	}
	p.Costs = []servers.CostChange{}
	for _, old := range p.activeEntries(p.unchanged) {
		now, err := after.Entry(old.Name)
		tools, known := p.toolsOf(old)
		if err != nil || !known {
			continue
		}
		cost := servers.CostChange{
			Name:   old.Name,
			Before: servers.CostOn(p.Manager.Env, old, tools),
			After:  servers.CostOn(p.Manager.Env, now, tools),
		}
		p.Costs = append(p.Costs, cost)
		p.Before = p.Before.Plus(cost.Before)
		p.After = p.After.Plus(cost.After)
		isDelayed := now.Proxy.Effective().OnDemand && !old.Proxy.Effective().OnDemand
		if result := p.started(old.Name); isDelayed && result != nil {
			p.StartMS = max(p.StartMS, result.StartMS)
		}
	}
	return nil
}
