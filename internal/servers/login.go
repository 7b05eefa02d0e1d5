package servers

import (
	"cmp"
	"context"
	"errors"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/login"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/internal/servers/live"
)

// LoginOptions say how to log in to a server.
type LoginOptions struct {
	Name     string
	ClientID string
	// AskClientSecret gets the secret of that client from the person. It is nil unless they have one.
	AskClientSecret func(context.Context) (string, error)
	Visit           login.Visit
}

// Login takes the person through a server's OAuth login, and saves it if the server then works.
func (m Manager) Login(ctx context.Context, opts LoginOptions) (Result, error) {
	entry, err := m.Entry("", opts.Name)
	if err != nil {
		return Result{}, err
	}
	if err := cmp.Or(m.MayStart(), checkCanLogIn(entry, opts)); err != nil {
		return Result{}, err
	}
	resolved, err := wrap.Resolve(ctx, m.Env, wrap.Spec{Server: entry.Server})
	if err != nil {
		return Result{}, err
	}
	if m.DryRun {
		m.say("Would log in to %s, and save the login.", config.Origin(resolved.Server.URL))
		return m.unchanged(), nil
	}

	request := login.Request{URL: resolved.Server.URL, Visit: opts.Visit}
	request.Previous, _ = m.grantOf(ctx, entry) // a login that cannot be read is simply replaced
	if err := m.chooseClient(ctx, &request, entry, opts); err != nil {
		return Result{}, err
	}
	request.Challenge, err = m.fetchChallenge(ctx, entry.Name, resolved)
	if err != nil {
		return Result{}, err
	}
	grant, err := login.Authorize(ctx, m.Env, request)
	if err != nil {
		return Result{}, explainLogin(entry.Name, request, err)
	}
	return m.saveLogin(ctx, entry, opts, request, grant)
}

func checkCanLogIn(entry live.Entry, opts LoginOptions) error {
	name := diag.Shell(entry.Name)
	savedID, _ := entry.Login.ClientCredentials()
	switch {
	case entry.Type == config.Stdio:
		return diag.Refuse("%q is a command, and only a server at a URL has an OAuth login", entry.Name).
			WithHint("give it its credential with: clinectl mcp set %s --secret NAME", name)
	case login.IsOverridden(entry.Headers):
		return diag.Refuse("%q sends its own Authorization header, which Cline prefers to any login", entry.Name).
			WithHint("remove it first: clinectl mcp set %s --unset-header Authorization", name)
	case opts.AskClientSecret != nil && opts.ClientID == "" && savedID == "":
		return diag.Usage("a client secret belongs to a client id, and %q has none", entry.Name).
			WithHint("give both: clinectl mcp login %s --client-id ID --client-secret", name)
	}
	return nil
}

// chooseClient fills in the app that the person has registered, if there is one.
func (m Manager) chooseClient(ctx context.Context, request *login.Request, entry live.Entry, opts LoginOptions) error {
	id, secret := entry.Login.WithClientID(opts.ClientID).ClientCredentials()
	if id == "" {
		return nil
	}
	if opts.AskClientSecret != nil {
		secret = "" // it is replaced, so it does not matter whether it can be resolved
	}
	// As headers of the entry, both may refer to whatever its own headers may.
	carrier := entry.Server
	carrier.Headers = map[string]string{"id": id, "secret": secret}
	resolved, err := wrap.Resolve(ctx, m.Env, wrap.Spec{Server: carrier})
	if err != nil {
		return err
	}
	if len(resolved.Unset) > 0 {
		return diag.Refuse("%q refers to the variable %s, which is not set; nothing was changed",
			entry.Name, resolved.Unset[0]).WithHint("set it in this shell for the login")
	}
	request.ClientID = resolved.Server.Headers["id"]
	earlierSecret := request.Previous.ClientSecret(request.ClientID)
	request.ClientSecret = cmp.Or(resolved.Server.Headers["secret"], earlierSecret)
	if opts.AskClientSecret != nil {
		request.ClientSecret, err = opts.AskClientSecret(ctx)
	}
	return err
}

func (m Manager) fetchChallenge(ctx context.Context, name string, resolved wrap.Resolved) (login.Challenge, error) {
	defer m.Prompter.Progress("Contacting " + name)()
	challenge, err := login.FetchChallenge(ctx, m.Env, resolved.Server)
	if err == nil || errors.Is(err, context.Canceled) {
		return challenge, err
	}
	cause := redact.Known(resolved.Secrets).Text(err.Error())
	return challenge, diag.Refuse("cannot reach %s: %s; nothing was changed", name, cause).
		WithHint("see why with: clinectl mcp verify %s", diag.Shell(name))
}

// saveLogin gives the login to Cline where Cline can use it, and otherwise to the proxy.
func (m Manager) saveLogin(ctx context.Context, entry live.Entry, opts LoginOptions, request login.Request,
	grant login.Grant) (Result, error) {
	files, err := m.Files()
	if err != nil {
		return Result{}, err
	}
	client := entry.Login.WithClientID(opts.ClientID)
	id, secret := client.ClientCredentials()
	if opts.AskClientSecret != nil {
		secret = ""
		client = client.WithClient(id, secret) // what the person typed goes to the secret store alone
	}
	// Cline drops a login unless the entry spells out the client with which it was made.
	clientIsSpelledOut := id == request.ClientID && secret == request.ClientSecret
	// The legacy extension reads no login from its file.
	hostReadsLogin := files.Holding(entry.Name).Hosts().Overlaps(host.KeepsLoginInEntry)
	needsProxy := entry.Wrapped || !clientIsSpelledOut || !hostReadsLogin
	if !entry.Wrapped && !clientIsSpelledOut {
		m.say("%s will run through clinectl's proxy, which keeps its client's secret out of "+
			"Cline's settings.", entry.Name)
	}

	changesClient := client.Client != entry.Login.Client
	edit := Change(entry.Name, func(entry *live.Entry) error {
		entry.Login.State = grant.ForEntry()
		entry.Wrapped = entry.Wrapped || needsProxy
		if changesClient {
			entry.Login.Client = client.Client
		}
		return nil
	})
	if !needsProxy {
		edit.onlyFor = host.KeepsLoginInEntry
	}
	return m.Save(ctx, Request{Edits: []Edit{edit}, Require: Working, Hidden: grant.Credentials()})
}
