package cmd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/cline/detect"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/redact"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/internal/watch"
)

func probeCommands(a *app) []*cobra.Command {
	return []*cobra.Command{verifyCommand(a), toolsCommand(a), callCommand(a), logsCommand(a), resourcesCommand(a), readCommand(a)}
}

// verification is what one mcp verify command checks: saved servers by name, or else one that is not saved.
type verification struct {
	names   []string // none means all
	unsaved *config.Server
	guessed bool // its transport is still to be found out
	options probe.Options
}

func verifyCommand(a *app) *cobra.Command {
	c := a.usesSettings(&cobra.Command{
		Use:   "verify [NAME... | URL | -- COMMAND [ARG...]]",
		Short: "Start servers as Cline would, and say where they work and why not",
		Long: `Start or dial servers as each Cline host would, list their tools, and stop them again.

Without arguments it checks every saved server, all at once. A URL, or a command
after --, is checked as mcp add would save it. Nothing is written.`,
		Example: `  clinectl mcp verify
  clinectl mcp verify memory --host extension
  clinectl mcp verify https://example.com/mcp --header 'X-Team: blue'
  clinectl mcp verify --watch -- node server.js`,
		ValidArgsFunction: a.completeNames(0, a.serverNames),
	})
	var launch servers.Launch
	launchFlags(c, &launch)
	hosts := hostFlag(c, "start the server exactly as this `HOST` does, and judge for it alone: cli, extension or legacy")
	watching := c.Flags().Bool("watch", false, "verify again whenever the settings or a server's source change")
	c.RunE = func(c *cobra.Command, args []string) error {
		v, err := a.newVerification(args, c.ArgsLenAtDash(), launch)
		if err != nil {
			return err
		}
		if v.options.Hosts, err = hosts(); err != nil {
			return err
		}
		if v.options.Exact = v.options.Hosts != nil; !v.options.Exact {
			project, err := lint.LoadConfig(a.env, allRules())
			if err != nil {
				return err
			}
			v.options.Hosts = project.Hosts
		}
		job := func() error { return a.runVerification(c.Context(), v) }
		if *watching {
			return a.watch(c.Context(), func() watch.Targets { return a.verificationSources(v) }, job)
		}
		return job()
	}
	return c
}

func (a *app) newVerification(args []string, dash int, launch servers.Launch) (verification, error) {
	isURL := len(args) > 0 && config.IsHTTP(strings.TrimSpace(args[0])) && !slices.Contains(a.serverNames(), args[0])
	switch {
	case dash > 0 && !isURL:
		return verification{}, diag.Usage("give the names of saved servers or a command after --, not both")
	case dash == 0 && len(args) == 0:
		return verification{}, diag.Usage("the command after -- is missing")
	case dash < 0 && !isURL:
		if launch.HasOptions() {
			return verification{},
				diag.Usage("--transport, --env, --header, --cwd and --timeout go with a URL, or with a command after --").
					WithHint("a saved server is checked as it is; change it with: clinectl mcp set NAME")
		}
		return verification{names: args}, nil
	}
	server := config.Server{Name: "server", Timeout: host.DefaultTimeout}
	launch.Target = args
	guessed, err := launch.ApplyTo(&server)
	if err != nil {
		return verification{}, err
	}
	if err := server.Validate(); err != nil {
		return verification{}, diag.Usage("%w", err)
	}
	server.Name = ""
	return verification{unsaved: &server, guessed: guessed}, servers.RecordFolder(a.env, &server)
}

func (a *app) runVerification(ctx context.Context, v verification) error {
	run := a.verifySaved
	if v.unsaved != nil {
		run = a.verifyUnsaved
	}
	results, err := run(ctx, v)
	switch {
	case err != nil || ctx.Err() != nil:
		return cmp.Or(err, ctx.Err())
	case a.json:
		err = a.Out.JSON(map[string][]probe.Result{"servers": results})
	default:
		a.printVerdicts(results)
	}
	if err == nil && slices.ContainsFunc(results, func(result probe.Result) bool { return !result.OK }) {
		return errReported
	}
	return err
}

func (a *app) verifyUnsaved(ctx context.Context, v verification) (results []probe.Result, err error) {
	server, label := *v.unsaved, v.unsaved.Masked().Target()
	defer a.Progress("Verifying " + label)()
	if v.guessed {
		if server.Type, err = probe.DetectTransport(ctx, a.env, server); err != nil {
			return nil, err
		}
	}
	result := probe.Verify(ctx, a.env, server, v.options)
	result.Name = label
	return []probe.Result{result}, nil
}

func (a *app) verifySaved(ctx context.Context, v verification) ([]probe.Result, error) {
	selected, err := live.Select(a.env, a.file, a.target)
	if err = cmp.Or(err, a.road().MayStart()); err != nil {
		return nil, err
	}
	if a.file != "" && !selected[0].Exists {
		return nil, missingSettings(selected[0].Path)
	}
	if a.file == "" && a.target == "" {
		selected = append(selected, detect.AwaitedFiles(a.env, detect.Installed(a.env))...)
	}
	files, unreadable, err := live.LoadReadable(selected)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, name := range v.names {
		if _, err := files.Find(name); err != nil {
			if address, _, _ := strings.Cut(name, "/"); strings.Contains(address, ":") {
				err = diag.Refuse("%q is neither a server's name nor an http or https URL", redact.URL(name)).
					WithHint("start a URL with http:// or https://")
			}
			return nil, a.road().ExplainUnknown(name, err)
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		names = files.Names()
	}
	if len(names) == 0 && len(unreadable) > 0 {
		return nil, diag.Explained{Findings: unreadable, Err: diag.Refuse("no server could be read")}
	}
	v.options.Unreadable = unreadable
	label := diag.Count(len(names), "server")
	if len(names) == 1 {
		label = names[0]
	}
	defer a.Progress("Verifying " + label)()
	return servers.VerifySaved(ctx, a.env, files, names, v.options), nil
}

// verificationSources ignores errors, which the round that follows reports.
func (a *app) verificationSources(v verification) watch.Targets {
	if v.unsaved != nil {
		return probe.Sources(a.env, []config.Server{*v.unsaved})
	}
	paths, _ := live.Select(a.env, a.file, a.target)
	files, _, _ := live.LoadReadable(paths)
	var servers []config.Server
	for _, file := range files {
		for _, entry := range file.Doc.Entries {
			if len(v.names) == 0 || slices.Contains(v.names, entry.Name) {
				servers = append(servers, entry.Server())
			}
		}
	}
	targets := probe.Sources(a.env, servers)
	for _, file := range paths {
		targets.Files = append(targets.Files, file.Path)
	}
	return targets
}
