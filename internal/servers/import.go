package servers

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/draft"
	"clinectl/internal/servers/importer"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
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
	Lost    []diag.Finding // what could not be carried over; the person has seen these
}

// Import translates another client's servers, shows what they run, and saves them all or none.
func (m Manager) Import(ctx context.Context, opts ImportOptions) (Imported, error) {
	request := m.NewRequest(opts.SaveOptions)
	if !opts.Force {
		request.IfTaken = Keep
	}
	found, err := m.findImport(ctx, &request, opts)
	if err != nil {
		return Imported{}, err
	}
	imported := Imported{Client: found.Client.Name, Sources: found.Files, Lost: found.Findings}
	if imported.Items, err = m.placeAll(ctx, &request, found.Servers); err != nil {
		return imported, err
	}
	for _, item := range imported.Items {
		imported.Lost = append(imported.Lost, item.Draft.Findings...)
	}
	if !slices.ContainsFunc(imported.Items, func(item importer.Item) bool { return item.Status != importer.Skipped }) {
		refused := diag.Refuse("no server could be imported; nothing was changed").WithHint("each finding says what to do about its server")
		return imported, diag.Explained{Err: refused, Findings: imported.Lost}
	}
	imported.Result, err = m.saveImport(ctx, request, imported)
	return imported, err
}

// findImport reads the source, and fills the blanks that the command line gives values for.
func (m Manager) findImport(ctx context.Context, request *Request, opts ImportOptions) (found importer.Import, err error) {
	values := map[string]string{}
	for _, pair := range opts.Inputs {
		id, value, err := config.ParseEnv(pair)
		if err != nil {
			return found, diag.Usage("--input is written ID=VALUE")
		}
		values[id] = value
	}
	if err = CheckSecretKeys(opts.SecretKeys); err == nil {
		found, err = m.readImport(ctx, opts.Source, opts.Client)
	}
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

// placeImportSecrets gives each key to the servers that have it. A lone server gets a key that it lacks, as in add.
func (m Manager) placeImportSecrets(ctx context.Context, request *Request, drafts []draft.Draft, keys []string) error {
	unused := slices.Clone(keys)
	for i, d := range drafts {
		own := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
			_, has := valueUnder(d.Server, key)
			return !has && !d.Has(key) && len(drafts) > 1
		})
		texts, err := m.askSecrets(ctx, request.Secrets, d.Server, own)
		if err != nil {
			return err
		}
		drafts[i], unused = PlaceSecrets(d, texts), slices.DeleteFunc(unused, func(key string) bool { return slices.Contains(own, key) })
	}
	if len(unused) > 0 {
		return diag.Usage("no server to import has a variable, header or option named %q", unused[0]).
			WithHint("choose one server with --only")
	}
	return nil
}

// placeAll compares each server with what is already where it would go, and asks for the blanks of those to be saved.
func (m Manager) placeAll(ctx context.Context, request *Request, drafts []draft.Draft) ([]importer.Item, error) {
	files, err := m.filesOf(cmp.Or(request.Scope, User))
	if err != nil {
		return nil, err
	}
	forScope := func(server config.Server) config.Server { return server }
	if root, _ := live.ScopeRoot(m.Env); request.Scope == Local {
		files, forScope = ownFiles(files, Local), func(server config.Server) config.Server { return inFolder(server, root) }
	}
	if request.Scope == Project {
		p, err := project.Open(m.Env)
		if err != nil {
			return nil, err
		}
		files, forScope = p.Files(), func(server config.Server) config.Server {
			server = request.Secrets.Extract(ctx, server, nil)
			if portable, err := p.Portable(server); err == nil { // the plan reports the error
				return portable
			}
			return server
		}
	}
	items := make([]importer.Item, len(drafts))
	for i, d := range drafts {
		if items[i] = m.place(d, files, forScope, request.IfTaken == Replace); !items[i].Writes() {
			continue
		}
		answers, err := m.askInputs(ctx, items[i].Draft, true)
		if err != nil {
			return nil, err
		}
		request.protect(ctx, items[i].Draft, answers)
		items[i] = items[i].Complete(answers)
		items[i].Draft.Server = forScope(items[i].Draft.Server)
	}
	return items, nil
}

func (m Manager) place(d draft.Draft, files live.Files, forScope func(config.Server) config.Server, replace bool) importer.Item {
	asWritten := d
	d.Server, _ = m.normalise(d.Server) // a folder that is missing here may exist later, and a start says so
	d.Server = forScope(d.Server)
	item := importer.Place(d, files, replace)
	if item.Status != importer.Skipped {
		return item
	}
	// An entry that was saved without normalising is still the same server.
	asWritten.Server = forScope(asWritten.Server)
	return importer.Place(asWritten, files, replace)
}

// AddServer adds the edit that puts a server, with the OAuth client that it came with. That stays out of a project's file.
func (r *Request) AddServer(put Edit, login config.Login) {
	if r.Scope == Project && login.Client != "" {
		r.Edits = append(r.Edits, put, Edit{Name: put.Name}.WithLogin(login).Personal())
	} else {
		r.Edits = append(r.Edits, put.WithLogin(login))
	}
}

func (m Manager) saveImport(ctx context.Context, request Request, imported Imported) (Result, error) {
	var names, needed []string
	byName := map[string]importer.Item{}
	for _, item := range imported.Items {
		if byName[item.Name] = item; item.Writes() {
			request.AddServer(Put(item.Draft.Server), item.Draft.Login)
			names = append(names, item.Name)
			needed = append(needed, wrap.SecretNames(item.Draft.Server)...)
			m.Prompter.Show(m.Review(item.Draft.Server, request.Hidden))
		}
	}
	m.Prompter.Report(imported.Lost)
	if len(request.Edits) == 0 {
		return m.unchanged(), nil
	}
	request.Secrets.Keep(needed)
	question := Question{Kind: Consent, Text: "Import " + diag.Count(len(names), "server") + "?", Starts: names}
	request.Questions = append(request.Questions, question)
	result, err := m.Save(ctx, request)
	result.Findings = slices.DeleteFunc(result.Findings, func(f diag.Finding) bool { return byName[f.Server].HasReported(f) })
	if _, aboutServers := errors.AsType[diag.Explained](err); aboutServers && len(names) > 1 {
		if refused, ok := errors.AsType[*diag.Error](err); ok {
			refused.Hint += "; --only NAME imports the others"
		}
	}
	return result, err
}
