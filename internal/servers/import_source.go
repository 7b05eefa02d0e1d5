package servers

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/servers/importer"
	"clinectl/platform"
)

// missingSource is the error for an import of nothing. It says what there is to import.
func (m Manager) missingSource() error {
	err := diag.Usage("CLIENT, FILE or - is missing")
	var found []string
	for _, source := range importer.Discover(m.Env) {
		found = append(found, source.Client.Name+" ("+diag.Count(len(source.Servers), "server")+")")
	}
	if found == nil {
		return err.WithHint("the clients are %s", strings.Join(importer.Names(), ", "))
	}
	return err.WithHint("found on this machine: %s", strings.Join(found, ", "))
}

// readImport reads what the argument names: a client's own files, stdin, or a file.
func (m Manager) readImport(ctx context.Context, source, format string) (importer.Import, error) {
	if source == "" {
		return importer.Import{}, m.missingSource()
	}
	client, unknown := importer.Lookup(source)
	if unknown == nil && (format == "" || strings.EqualFold(format, source)) {
		return importer.Load(m.Env, client)
	}
	client, err := importer.LookupFormat(format)
	if err != nil && format != "" {
		return importer.Import{}, err
	}
	if source == "-" {
		if m.Prompter.InIsTerminal() {
			m.say("Paste the settings, then press Ctrl-D on a line of its own.")
		}
		data, err := m.Prompter.Stdin(ctx)
		if err != nil {
			return importer.Import{}, err
		}
		return importer.Parse(m.Env, "", data, client)
	}
	path := m.Env.Abs(source)
	data, err := platform.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && unknown != nil && !strings.ContainsAny(source, `./\`):
		return importer.Import{}, unknown
	case err != nil:
		return importer.Import{}, diag.Fail("cannot read %s: %w", path, platform.Cause(err)).
			WithHint("name a file, a client, or - for stdin")
	}
	return importer.Parse(m.Env, path, data, client)
}
