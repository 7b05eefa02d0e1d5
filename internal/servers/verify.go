package servers

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/detect"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
	"clinectl/internal/watch"
)

// Verification is what one mcp verify command checks: saved servers by name, or else one that is not saved.
type Verification struct {
	names   []string // none means all
	unsaved *config.Server
	guessed bool // its transport is still to be found out
	Options probe.Options
}

// NewVerification reads the arguments of mcp verify. Dash is how many precede "--", or -1.
func (m Manager) NewVerification(args []string, dash int, flags ServerFlags) (Verification, error) {
	files, _ := m.Files() // Verify reports the error
	isURL := len(args) > 0 && config.IsHTTP(strings.TrimSpace(args[0])) && !slices.Contains(files.Names(), args[0])
	switch {
	case dash > 0 && !isURL:
		return Verification{}, diag.Usage("give the names of saved servers or a command after --, not both")
	case dash == 0 && len(args) == 0:
		return Verification{}, diag.Usage("the command after -- is missing")
	case dash < 0 && !isURL:
		if flags.HasOptions() {
			return Verification{},
				diag.Usage("--transport, --env, --header, --cwd and --timeout go with a URL, or with a command after --").
					WithHint("a saved server is checked as it is; change it with: clinectl mcp set NAME")
		}
		return Verification{names: args}, nil
	}
	server := config.Server{Name: "server", Timeout: host.DefaultTimeout}
	flags.Target = args
	guessed, err := flags.ApplyTo(&server)
	if err != nil {
		return Verification{}, err
	}
	if err := server.Validate(); err != nil {
		return Verification{}, diag.Usage("%w", err)
	}
	server.Name = ""
	server.Owner = string(secrets.Person) // the person has typed the names of its secrets
	return Verification{unsaved: &server, guessed: guessed}, RecordFolder(m.Env, &server)
}

// Verify starts the servers as each host would. It writes nothing.
func (m Manager) Verify(ctx context.Context, v Verification) ([]probe.Result, error) {
	if v.unsaved != nil {
		return m.verifyUnsaved(ctx, v)
	}
	return m.verifySaved(ctx, v)
}

func (m Manager) verifyUnsaved(ctx context.Context, v Verification) (results []probe.Result, err error) {
	server := *v.unsaved
	label := v.unsaved.Masked().Target()
	defer m.Prompter.Progress("Verifying " + label)()
	if v.guessed {
		if server.Type, err = probe.DetectTransport(ctx, m.Env, server); err != nil {
			return nil, err
		}
	}
	result := probe.Verify(ctx, m.Env, server, v.Options)
	result.Name = label
	return []probe.Result{result}, nil
}

func (m Manager) verifySaved(ctx context.Context, v Verification) ([]probe.Result, error) {
	selected, err := live.Select(m.Env, m.File, m.Target)
	if err = cmp.Or(err, m.MayStart()); err != nil {
		return nil, err
	}
	if m.File != "" && !selected[0].Exists {
		return nil, MissingSettings(selected[0].Path)
	}
	if m.File == "" && m.Target == "" {
		selected = append(selected, detect.AwaitedFiles(m.Env, detect.Installed(m.Env))...)
	}
	files, unreadable, err := live.LoadReadable(m.Env, selected)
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
			return nil, m.ExplainUnknown(name, err)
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
	label := diag.Count(len(names), "server")
	if len(names) == 1 {
		label = names[0]
	}
	defer m.Prompter.Progress("Verifying " + label)()
	results := Saved{Env: m.Env, Files: files, Unreadable: unreadable}.Verify(ctx, names, v.Options)
	for _, deleted := range DeletedInEditor(m.Env, files) {
		if i := slices.Index(names, deleted.Server); i >= 0 {
			results[i].NotLoadedBy(inEditors(m.Env), deleted)
		}
	}
	return results, nil
}

// Watched returns what can change the outcome. It ignores errors, which the round that follows reports.
func (m Manager) Watched(v Verification) watch.Targets {
	if v.unsaved != nil {
		return probe.Sources(m.Env, []config.Server{*v.unsaved})
	}
	paths, _ := live.Select(m.Env, m.File, m.Target)
	files, _, _ := live.LoadReadable(m.Env, paths)
	var servers []config.Server
	for _, file := range files {
		for _, entry := range file.Doc.Entries {
			if len(v.names) == 0 || slices.Contains(v.names, entry.Name) {
				servers = append(servers, entry.Server())
			}
		}
	}
	targets := probe.Sources(m.Env, servers)
	for _, file := range paths {
		targets.Files = append(targets.Files, file.Path)
	}
	return targets
}

// MissingSettings is the error for a --file that is not there.
func MissingSettings(path string) error {
	return diag.Fail("%s does not exist", path).WithHint("see the files that Cline reads with: clinectl paths")
}
