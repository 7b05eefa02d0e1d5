package servers

import (
	"context"
	"errors"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/draft"
	"clinectl/internal/servers/importer"
)

// ImportOptions say which servers to bring over, and from where.
type ImportOptions struct {
	SaveOptions
	Source string // a client, a file, or - for stdin
	Client string // the format of a file, if it is not to be recognised
	Only   []string
	Inputs []string // as ID=VALUE
}

// Imported is the result of an import.
type Imported struct {
	Result
	Client  string
	Sources []string
	Items   []importer.Item
	Local   []string       // those that are saved for this project alone, as their client had them
	Lost    []diag.Finding // what could not be carried over; the person has seen these
}

// Import translates another client's servers, shows what they run, and saves them all or none.
// Unless the options give a scope, a server that the client keeps for one project becomes local.
func (m Manager) Import(ctx context.Context, opts ImportOptions) (Imported, error) {
	request := m.NewRequest(opts.SaveOptions)
	request.Credentials = StoreOrOffer
	if !opts.Force {
		request.IfTaken = Keep
	}
	found, err := m.findImport(ctx, &request, opts)
	if err != nil {
		return Imported{}, err
	}
	imported := Imported{Client: found.Client.Name, Sources: found.Files, Lost: found.Findings}
	if imported.Items, imported.Local, err = m.placeAll(ctx, &request, found); err != nil {
		return imported, err
	}
	anyFits := false
	for _, item := range imported.Items {
		imported.Lost = append(imported.Lost, item.Draft.Findings...)
		anyFits = anyFits || item.Status != importer.Skipped
	}
	if !anyFits {
		refused := diag.Refuse("no server could be imported; nothing was changed").
			WithHint("each finding says what to do about its server")
		return imported, diag.Explained{Err: refused, Findings: imported.Lost}
	}
	imported.Result, err = m.saveImport(ctx, request, imported)
	return imported, err
}

// findImport reads the source, and fills the blanks that the command line gives values for.
func (m Manager) findImport(ctx context.Context, request *Request, opts ImportOptions) (importer.Import, error) {
	values := map[string]string{}
	for _, pair := range opts.Inputs {
		id, value, err := config.ParseEnv(pair)
		if err != nil {
			return importer.Import{}, diag.Usage("--input is written ID=VALUE")
		}
		values[id] = value
	}
	if err := CheckSecretKeys(opts.SecretKeys); err != nil {
		return importer.Import{}, err
	}
	found, err := m.readImport(ctx, opts.Source, opts.Client)
	if err != nil {
		return found, err
	}
	for _, d := range found.Servers {
		request.protect(ctx, d, values)
	}
	if found, err = found.Narrow(opts.Only, values); err != nil {
		return found, err
	}
	return found, m.placeImportSecrets(ctx, request, found.Servers, opts.SecretKeys)
}

// placeImportSecrets gives each key to the servers that have it.
// A lone server gets a key that it lacks, as in add.
func (m Manager) placeImportSecrets(ctx context.Context, request *Request, drafts []draft.Draft, keys []string) error {
	unused := keys
	for i, d := range drafts {
		own := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
			_, has := valueUnder(d.Server, key)
			return !has && !d.Has(key) && len(drafts) > 1
		})
		texts, err := m.askSecrets(ctx, request.Secrets, d.Server, own)
		if err != nil {
			return err
		}
		drafts[i] = PlaceSecrets(d, texts)
		unused = without(unused, own)
	}
	if len(unused) > 0 {
		return diag.Usage("no server to import has a variable, header or option named %q", unused[0]).
			WithHint("choose one server with --only")
	}
	return nil
}

// AddServer adds the edit that puts a server, with the OAuth client that it came with.
// That client stays out of a project's file.
func (r *Request) AddServer(put Edit, login config.Login) {
	if r.Scope == Project && login.Client != "" {
		r.Edits = append(r.Edits, put, Edit{Name: put.Name}.WithLogin(login).Personal())
	} else {
		r.Edits = append(r.Edits, put.WithLogin(login))
	}
}

// addImported shows the servers that are to be saved, and adds them to the request.
// It returns their names.
func (m Manager) addImported(request *Request, imported Imported) []string {
	var names, needed []string
	for _, item := range imported.Items {
		if !item.Writes() {
			continue
		}
		server := item.Draft.Server
		put := Put(server)
		review := m.Review(server, request.Hidden)
		if slices.Contains(imported.Local, item.Name) {
			put.local = true
			review.Title += " (for this project alone)"
		}
		request.AddServer(put, item.Draft.Login)
		m.Prompter.Show(review)
		names = append(names, item.Name)
		needed = append(needed, wrap.SecretNames(server)...)
	}
	request.Secrets.Keep(needed)
	return names
}

func (m Manager) saveImport(ctx context.Context, request Request, imported Imported) (Result, error) {
	names := m.addImported(&request, imported)
	m.Prompter.Report(imported.Lost)
	if len(names) == 0 {
		return m.unchanged(), nil
	}
	request.Questions = append(request.Questions, Question{
		Kind:   Consent,
		Text:   "Import " + diag.Count(len(names), "server") + "?",
		Starts: names,
	})
	result, err := m.Save(ctx, request)
	byName := map[string]importer.Item{}
	for _, item := range imported.Items {
		byName[item.Name] = item
	}
	result.Findings = slices.DeleteFunc(result.Findings, func(f diag.Finding) bool {
		return byName[f.Server].HasReported(f)
	})
	_, isAboutServers := errors.AsType[diag.Explained](err)
	if refused, ok := errors.AsType[*diag.Error](err); ok && isAboutServers && len(names) > 1 {
		refused.Hint += "; --only NAME imports the others"
	}
	return result, err
}
