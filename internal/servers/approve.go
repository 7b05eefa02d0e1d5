package servers

import (
	"context"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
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
func (r Road) Approve(ctx context.Context, opts ApproveOptions) (Approved, error) {
	files, err := r.Files()
	if err == nil {
		err = files.CheckKnown(opts.Name)
	}
	if err != nil {
		return Approved{}, err
	}
	tools, err := r.chooseTools(ctx, files, opts)
	if err != nil {
		return Approved{}, err
	}
	revokeAll := opts.Revoke && !opts.ReadOnly && len(opts.Tools) == 0
	change := func(server *config.Server) error {
		if opts.Revoke {
			server.AutoApprove = slices.DeleteFunc(server.AutoApprove, func(tool string) bool { return revokeAll || slices.Contains(tools, tool) })
		} else {
			server.Approve(tools...)
		}
		return nil
	}
	// The list stays on the outer entry, so it can be changed while the proxy's description is damaged.
	edit := Edit{Name: opts.Name, rewrite: func(data []byte) ([]byte, error) { return config.Update(data, opts.Name, change) }}
	result, err := r.Save(ctx, Request{Edits: []Edit{edit}})
	if err != nil {
		return Approved{}, err
	}
	entry, err := files.After(result.Changes).Find(opts.Name)
	return Approved{Result: result, Server: entry.Server()}, err
}

// chooseTools checks the named tools, and adds those that ReadOnly stands for.
func (r Road) chooseTools(ctx context.Context, files live.Files, opts ApproveOptions) ([]string, error) {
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
		offered, err := r.toolsOf(ctx, candidateIn(files, opts.Name))
		if err != nil {
			return nil, err
		}
		for _, tool := range offered {
			if known = append(known, tool.Name); tool.ReadOnly && opts.ReadOnly {
				readOnly = append(readOnly, tool.Name)
			}
		}
	}
	for _, tool := range opts.Tools {
		if tool == "*" && !opts.Revoke {
			return nil, diag.Refuse(`Cline matches tool names exactly, so "*" approves nothing`).WithHint("name the tools, or use --read-only")
		}
		if !slices.Contains(known, tool) {
			return nil, diag.UnknownName("tool", tool, known, "clinectl mcp tools "+diag.Shell(opts.Name))
		}
	}
	if opts.ReadOnly && len(readOnly) == 0 {
		r.say("%s marks none of its tools as read-only.", opts.Name)
	}
	return slices.Concat(opts.Tools, readOnly), nil
}

// toolsOf starts an entry, disabled or not, to learn its tools.
func (r Road) toolsOf(ctx context.Context, entry candidate) ([]probe.Tool, error) {
	if err := r.MayStart(); err != nil {
		return nil, err
	}
	entry.Disabled = false
	stop := r.Person.Progress("Starting " + entry.Name)
	result := r.verify(ctx, entry, nil)
	stop()
	if len(result.Where(diag.Yes)) == 0 {
		refused := diag.Refuse("cannot list the tools of %s; nothing was changed", entry.Name)
		return nil, diag.Explained{Err: refused.WithHint("mend the cause, or go on unchecked with --no-verify"), Findings: result.Findings}
	}
	return result.Tools, nil
}
