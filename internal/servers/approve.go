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
	if err == nil {
		err = files.CheckKnown(opts.Name)
	}
	if err != nil {
		return Approved{}, err
	}
	entry, damaged := files.Entry(opts.Name)
	if entry.Proxy.Effective().Tools == wrap.Index && !opts.Revoke && slices.Contains(opts.Tools, toolset.Call) {
		return Approved{}, diag.Refuse("%s runs any tool of %s, so approving it would approve them all", toolset.Call, opts.Name).
			WithHint("approve each tool by its own name, which also keeps it whole")
	}
	tools, listing, err := m.chooseTools(ctx, files, opts)
	if err != nil {
		return Approved{}, err
	}
	revokeAll := opts.Revoke && !opts.ReadOnly && len(opts.Tools) == 0
	change := func(server *config.Server) error { //nolint:unparam // The editors take a change that may fail.
		if opts.Revoke {
			server.AutoApprove = slices.DeleteFunc(server.AutoApprove, func(tool string) bool {
				return revokeAll || slices.Contains(tools, tool)
			})
		} else {
			server.Approve(tools...)
		}
		return nil
	}
	// The list stays on the outer entry, so it can be changed while the proxy's description is damaged.
	edit := Edit{Name: opts.Name, listing: listing, rewrite: func(data []byte) ([]byte, error) {
		if damaged != nil {
			return config.Update(data, opts.Name, change)
		}
		return wrap.Update(m.Env, data, opts.Name, change)
	}}
	result, err := m.Save(ctx, Request{Edits: []Edit{edit}})
	if err != nil {
		return Approved{}, err
	}
	saved, err := files.After(result.Changes).Find(opts.Name)
	return Approved{Result: result, Server: saved.Server()}, err
}

// chooseTools checks the named tools, and adds those that ReadOnly stands for.
func (m Manager) chooseTools(ctx context.Context, files live.Files, opts ApproveOptions) (_ []string, listing *probe.Listing, _ error) {
	var known, readOnly []string
	if opts.Revoke {
		for _, file := range files.Holding(opts.Name) {
			entry, _ := file.Doc.Lookup(opts.Name)
			known = append(known, entry.Server().AutoApprove...)
		}
	} else if opts.NoVerify {
		known = opts.Tools
	}
	if opts.ReadOnly || len(opts.Tools) > 0 && !opts.Revoke && !opts.NoVerify {
		started, err := m.start(ctx, m.candidateIn(files, opts.Name))
		if err != nil {
			return nil, nil, err
		}
		listing = started.Listing
		for _, tool := range started.Tools {
			if known = append(known, tool.Name); tool.ReadOnly && opts.ReadOnly {
				readOnly = append(readOnly, tool.Name)
			}
		}
	}
	for _, tool := range opts.Tools {
		if tool == "*" && !opts.Revoke {
			return nil, nil, diag.Refuse(`Cline matches tool names exactly, so "*" approves nothing`).
				WithHint("name the tools, or use --read-only")
		}
		if !slices.Contains(known, tool) {
			return nil, nil, diag.UnknownName("tool", tool, known, "clinectl mcp tools "+diag.Shell(opts.Name))
		}
	}
	if opts.ReadOnly && len(readOnly) == 0 {
		m.say("%s marks none of its tools as read-only.", opts.Name)
	}
	return slices.Concat(opts.Tools, readOnly), listing, nil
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
		return result, cannotList(result, "mend the cause, or go on unchecked with --no-verify")
	}
	return result, nil
}

func cannotList(result probe.Result, hint string) error {
	refused := diag.Refuse("cannot list the tools of %s; nothing was changed", result.Name)
	return diag.Explained{Err: refused.WithHint("%s", hint), Findings: result.Findings}
}
