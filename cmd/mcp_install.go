package cmd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/servers/install"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/wrap"
)

// installFlags are shared by the commands that save new servers.
type installFlags struct {
	noVerify, force, project bool
	keepExisting             bool // a file that has the name keeps its entry, and the others get the server
}

func (f *installFlags) register(c *cobra.Command) {
	noVerifyFlag(c, &f.noVerify)
	c.Flags().BoolVar(&f.force, "force", false, "replace a server of the same name")
	projectFlag(c, &f.project)
}

// installed is the outcome of saving servers, with what starting them showed.
type installed struct {
	outcome
	verified []probe.Result
	synced   []string // the project's servers that were made live or removed
}

// install verifies servers and saves them all, or none, as one undoable change.
func (a *app) install(ctx context.Context, flags installFlags, servers ...config.Server) (installed, error) {
	servers, names := slices.Clone(servers), make([]string, len(servers))
	for i := range servers {
		names[i], servers[i].Timeout = servers[i].Name, cmp.Or(servers[i].Timeout, host.DefaultTimeout)
		if err := servers[i].Validate(); err != nil {
			return installed{}, diag.Usage("%w", err)
		}
	}
	if flags.project {
		return a.installInProject(ctx, flags, names, servers)
	}
	files, err := a.liveFiles()
	if err == nil && !flags.force && !flags.keepExisting {
		err = files.CheckFree(servers...)
	}
	if err != nil {
		return installed{}, err
	}
	records, err := project.ReadRecords(a.env)
	if err != nil {
		return installed{}, err
	}
	for i := range servers {
		if servers[i], err = wrap.Auto(a.env, servers[i]); err != nil {
			return installed{}, err
		}
	}
	checked, err := a.checkAll(ctx, files, servers, flags.noVerify)
	if err != nil {
		return installed{}, err
	}
	changes := append(files.Put(flags.force, servers...), records.Disown(files, names...)...)
	if flags.keepExisting {
		changes = files.PutMissing(servers...)
	}
	written, after, err := a.applyLive(ctx, files, changes...)
	done := newInstalled(written, checked)
	done.failIfBlocked(after)
	return done, err
}

func (a *app) installInProject(ctx context.Context, flags installFlags, names []string, servers []config.Server) (installed, error) {
	opts := syncOptions{only: names, typed: true, noVerify: flags.noVerify}
	return a.editProject(ctx, opts, func(p *project.Project, data []byte) (_ []byte, err error) {
		if !flags.force {
			err = p.Files().CheckFree(servers...)
		}
		for i := 0; err == nil && i < len(servers); i++ {
			servers[i], err = p.Portable(servers[i])
		}
		if err != nil {
			return nil, err
		}
		return config.Put(data, servers...)
	})
}

// checkAll is check that refuses the change when any of the entries works on no host.
func (a *app) checkAll(ctx context.Context, files live.Files, entries []config.Server, noVerify bool) ([]install.Checked, error) {
	checked, err := a.check(ctx, files, entries, noVerify)
	if err != nil {
		return nil, err
	}
	return checked, refusal(checked)
}

// check asks for missing secrets and then, unless noVerify, starts or dials the entries.
func (a *app) check(ctx context.Context, files live.Files, entries []config.Server, noVerify bool) ([]install.Checked, error) {
	var names, needed []string
	for _, entry := range entries {
		if !entry.Disabled {
			names, needed = append(names, entry.Name), append(needed, wrap.SecretNames(entry)...)
		}
	}
	slices.Sort(needed)
	if len(needed) > 0 && a.dryRun {
		noVerify = true // a dry run stores no secret to start it with
	} else if len(needed) > 0 && a.canAsk() {
		if err := a.ensureSecrets(ctx, slices.Compact(needed)); err != nil {
			return nil, err
		}
	}
	if !noVerify && len(names) > 0 {
		defer a.Progress("Starting " + strings.Join(names, ", ") + " (a first download can be slow)")()
	}
	return install.Check(ctx, a.env, entries, files.Hosts(), !noVerify)
}

func refusal(checked []install.Checked) error {
	var names []string
	var findings []diag.Finding
	for _, c := range checked {
		if c.Refused {
			names, findings = append(names, c.Name), append(findings, c.Findings...)
		}
	}
	if names == nil {
		return nil
	}
	return findingsError{findings: findings, error: diag.Refuse("Cline cannot use %s on any host; nothing was written", strings.Join(names, " or ")).
		WithHint("mend the cause, or save it unchecked with --no-verify")}
}

func newInstalled(written outcome, checked []install.Checked) installed {
	done := installed{outcome: written}
	var findings []diag.Finding
	for _, c := range checked {
		findings = append(findings, c.Findings...)
		if c.Probe != nil {
			done.verified = append(done.verified, *c.Probe)
		}
	}
	done.Findings = diag.List(append(findings, written.Findings...))
	return done
}

// failIfBlocked keeps the promise when other entries make every host refuse the files: saved is not loaded.
func (done *installed) failIfBlocked(after live.Files) {
	if len(after) == 0 || slices.ContainsFunc(after, func(file live.File) bool { return len(file.Loading(done.Findings)) > 0 }) {
		return
	}
	done.failed = true
	for i, finding := range done.Findings {
		if live.IsBlocked(finding) {
			done.Findings[i].Severity = diag.SeverityError
		}
	}
}

// printInstalled prints the outcome, with the tools of each server that was started.
func (a *app) printInstalled(done installed, summary string) {
	findings := done.Findings
	done.Findings = nil
	a.printOutcome(done.outcome, summary)
	for _, result := range done.verified {
		if works := result.Where(diag.Yes); len(works) > 0 {
			a.Out.Line("%s has %s, and starts on %s.", diag.Bold.Of(result.Name), diag.Count(len(result.Names), "tool"), works.String())
			a.Out.Words("  ", result.Names)
		}
	}
	a.Err.Findings(findings)
}
