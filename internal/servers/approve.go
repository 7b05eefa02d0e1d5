package servers

import (
	"context"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
)

// ApproveOptions say which tools of a server Cline may run unasked.
type ApproveOptions struct {
	Name     string
	Tools    []string
	ReadOnly bool // also those that the server marks as read-only
	Revoke   bool // take them off the list; with none named, all
	NoVerify bool
}

// Approved is the result of Approve.
type Approved struct {
	Result
	Server config.Server
}

// Approve changes a server's autoApprove list, after checking that it has the tools.
func (m Manager) Approve(ctx context.Context, opts ApproveOptions) (Approved, error) {
	files, err := m.Files()
	if err != nil {
		return Approved{}, err
	}
	if err := files.CheckKnown(opts.Name); err != nil {
		return Approved{}, err
	}
	entry, damaged := files.Entry(opts.Name)
	isIndex := entry.Proxy.Effective().Tools == wrap.Index
	if isIndex && !opts.Revoke && slices.Contains(opts.Tools, toolset.Call) {
		return Approved{}, diag.Refuse("%s runs any tool of %s, so approving it would approve them all", toolset.Call, opts.Name).
			WithHint("approve each tool by its own name, which also keeps it whole")
	}
	tools, toolList, err := m.chooseTools(ctx, files, opts, isIndex)
	if err != nil {
		return Approved{}, err
	}
	change := opts.listChange(tools)
	rewrite := func(data []byte) ([]byte, error) {
		if damaged != nil { // the list is on the outer entry, so it can still be changed
			return config.Update(data, opts.Name, change)
		}
		return wrap.Update(m.Env, data, opts.Name, change)
	}
	plan, err := m.Plan(ctx, Request{Edits: []Edit{{Name: opts.Name, toolList: toolList, rewrite: rewrite}}})
	if err != nil {
		return Approved{}, err
	}
	result, err := m.apply(ctx, plan)
	if err != nil {
		return Approved{}, err
	}
	saved, err := files.After(result.Changes).Find(opts.Name)
	return Approved{Result: result, Server: saved.Server()}, err
}

func (opts ApproveOptions) listChange(tools []string) func(*config.Server) error {
	revokesAll := !opts.ReadOnly && len(opts.Tools) == 0
	return func(server *config.Server) error {
		if !opts.Revoke {
			server.Approve(tools...)
			return nil
		}
		server.AutoApprove = slices.DeleteFunc(server.AutoApprove, func(tool string) bool {
			return revokesAll || slices.Contains(tools, tool)
		})
		return nil
	}
}

// chooseTools checks the named tools, and adds those that ReadOnly stands for.
func (m Manager) chooseTools(
	ctx context.Context, files live.Files, opts ApproveOptions, isIndex bool,
) (chosen []string, toolList *probe.ToolList, err error) {
	var known, readOnly []string
	if opts.Revoke {
		known = approvedAnywhere(files, opts.Name)
	} else if opts.NoVerify {
		known = opts.Tools
	}
	if opts.ReadOnly || len(opts.Tools) > 0 && !opts.Revoke && !opts.NoVerify {
		started, err := m.start(ctx, m.candidateIn(files, opts.Name))
		if err != nil {
			return nil, nil, err
		}
		toolList = started.ToolList
		for _, tool := range started.Tools {
			known = append(known, tool.Name)
			if tool.ReadOnly && opts.ReadOnly {
				readOnly = append(readOnly, tool.Name)
			}
		}
	}
	if isIndex { // the proxy answers this one by itself
		known = append(known, toolset.Describe)
		if opts.ReadOnly {
			readOnly = append(readOnly, toolset.Describe)
		}
	}
	if err := opts.checkTools(known); err != nil {
		return nil, nil, err
	}
	if opts.ReadOnly && len(readOnly) == 0 {
		m.say("%s marks none of its tools as read-only.", opts.Name)
	}
	return slices.Concat(opts.Tools, readOnly), toolList, nil
}

func approvedAnywhere(files live.Files, name string) []string {
	var approved []string
	for _, file := range files.Holding(name) {
		entry, _ := file.Doc.Lookup(name)
		approved = append(approved, entry.Server().AutoApprove...)
	}
	return approved
}

func (opts ApproveOptions) checkTools(known []string) error {
	for _, tool := range opts.Tools {
		if tool == "*" && !opts.Revoke {
			return diag.Refuse(`Cline matches tool names exactly, so "*" approves nothing`).
				WithHint("name the tools, or use --read-only")
		}
		if !slices.Contains(known, tool) {
			return diag.UnknownName("tool", tool, known, "clinectl mcp tools "+diag.Shell(opts.Name))
		}
	}
	return nil
}

// start starts an entry, disabled or not, to learn its tools.
func (m Manager) start(ctx context.Context, entry candidate) (probe.Result, error) {
	if err := m.MayStart(); err != nil {
		return probe.Result{}, err
	}
	defer m.Prompter.Progress("Starting " + entry.Name)()
	entry.Disabled = false
	result := m.verify(ctx, entry, nil)
	if len(result.Where(diag.Yes)) == 0 {
		return result, cannotList(result, "repair the cause, or go on unchecked with --no-verify")
	}
	return result, nil
}

func cannotList(result probe.Result, hint string) error {
	refused := diag.Refuse("cannot list the tools of %s; nothing was changed", result.Name)
	return diag.Explained{Err: refused.WithHint("%s", hint), Findings: result.Findings}
}
