package cmd

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"clinectl/internal/clients"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// missingSource is the error for an import of nothing. It says what there is to import.
func (a *app) missingSource() error {
	err := diag.Usage("CLIENT, FILE or - is missing")
	var found []string
	for _, source := range clients.Discover(a.env) {
		found = append(found, source.Client.Name+" ("+diag.Count(len(source.Servers), "server")+")")
	}
	if found == nil {
		return err.WithHint("the clients are %s", strings.Join(clients.Names(), ", "))
	}
	return err.WithHint("found on this machine: %s", strings.Join(found, ", "))
}

// readImport reads what the argument names: a client's own files, stdin, or a file.
func (a *app) readImport(ctx context.Context, source, format string) (clients.Import, error) {
	client, unknown := clients.Lookup(source)
	if unknown == nil && (format == "" || strings.EqualFold(format, source)) {
		return clients.Load(a.env, client)
	}
	client, err := clients.LookupFormat(format)
	if err != nil && format != "" {
		return clients.Import{}, err
	}
	if source == "-" {
		if a.InIsTerminal() {
			a.Err.Line("Paste the settings, then press Ctrl-D on a line of its own.")
		}
		data, err := a.readStdin(ctx)
		if err != nil {
			return clients.Import{}, err
		}
		return clients.Parse(a.env, "", data, client)
	}
	path := a.env.Abs(source)
	data, err := platform.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && unknown != nil && !strings.ContainsAny(source, `./\`):
		return clients.Import{}, unknown
	case err != nil:
		return clients.Import{}, diag.Fail("cannot read %s: %w", path, platform.Cause(err)).WithHint("name a file, a client, or - for stdin")
	}
	return clients.Parse(a.env, path, data, client)
}
