package servers

import (
	"context"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/servers/draft"
)

// AddOptions describe a new server: by its command or URL, or by the ID of a catalogue listing.
type AddOptions struct {
	SaveOptions
	ServerFlags
	Name    string
	From    string
	Approve []string
	PinPath bool
}

// Added is the result of adding a server.
type Added struct {
	Result
	Server config.Server // fit to print
}

// Given returns the server as far as the options describe it, and whether its transport is a guess.
func (opts AddOptions) Given() (server config.Server, guessed bool, err error) {
	if opts.From != "" && len(opts.Target) > 0 {
		return server, false, diag.Usage("--from gives the command or URL, so give no other")
	}
	if err := CheckSecretKeys(opts.SecretKeys); err != nil {
		return server, false, err
	}
	server = config.Server{Name: opts.Name, AutoApprove: opts.Approve}
	guessed, err = opts.ApplyTo(&server)
	return server, guessed, err
}

// Add checks a new server and saves it.
func (m Manager) Add(ctx context.Context, opts AddOptions) (Added, error) {
	request := m.NewRequest(opts.SaveOptions)
	request.Credentials = StoreOrOffer
	server, guessed, err := opts.Given()
	switch {
	case err != nil:
	case opts.From != "":
		server, err = m.fromListing(ctx, &request, opts, server)
	case opts.Name == "":
		err = diag.Usage("NAME is missing").WithHint("write: clinectl mcp add NAME -- COMMAND, or: clinectl mcp add NAME URL")
	case len(opts.Target) == 0:
		err = diag.Usage("a URL or a command is missing").
			WithHint("write: clinectl mcp add %[1]s -- COMMAND, or: clinectl mcp add %[1]s URL", diag.Shell(opts.Name))
	case len(opts.SecretKeys) > 0:
		var texts map[string]string
		texts, err = m.askSecrets(ctx, request.Secrets, server, opts.SecretKeys)
		server = withSecrets(server, texts)
	}
	if err == nil {
		server, err = m.Prepare(ctx, request, server, PrepareOptions{PinPath: opts.PinPath, Guessed: guessed})
	}
	if err != nil {
		return Added{}, err
	}
	request.Edits = []Edit{Put(server)}
	result, err := m.Save(ctx, request)
	return Added{Result: result, Server: m.Printable(server, request.Hidden)}, err
}

// withSecrets is PlaceSecrets for a server whose blanks are still placeholders, such as YOUR_API_KEY.
func withSecrets(server config.Server, texts map[string]string) config.Server {
	d := draft.Draft{Server: server}
	d.FindPlaceholders()
	return PlaceSecrets(d, texts).Fill(nil)
}
