package servers

import (
	"cmp"
	"context"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/servers/draft"
	"clinectl/internal/servers/importer"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/platform"
)

// destination is where imported servers go.
type destination struct {
	files   live.Files
	adapt   func(config.Server) config.Server // gives a server the form that it has there
	replace bool
}

func (m Manager) destinationOf(ctx context.Context, request *Request, scope Scope) (destination, error) {
	to := destination{replace: request.IfTaken == Replace}
	if scope == Project {
		p, err := project.Open(m.Env)
		if err != nil {
			return to, err
		}
		to.files = p.Files()
		to.adapt = func(server config.Server) config.Server {
			server = request.Secrets.Extract(ctx, server, nil)
			if portable, err := p.Portable(server); err == nil { // the plan reports the error
				return portable
			}
			return server
		}
		return to, nil
	}
	files, err := m.filesOf(scope)
	if err != nil {
		return to, err
	}
	to.files = ownFiles(files, scope)
	root := m.root()
	to.adapt = func(server config.Server) config.Server {
		if scope == Local {
			return inFolder(server, root)
		}
		return server
	}
	return to, nil
}

// placeAll compares each server with what is already where it would go, and asks for the blanks of
// those to be saved. It also returns the names of those that become local by themselves.
func (m Manager) placeAll(
	ctx context.Context, request *Request, found importer.Import,
) (items []importer.Item, local []string, err error) {
	usual, err := m.destinationOf(ctx, request, cmp.Or(request.Scope, User))
	if err != nil {
		return nil, nil, err
	}
	here := m.root()
	inProject := here != ""
	followsClient := request.Scope == "" && !m.isNarrowed()
	var ofProject destination
	if followsClient && inProject && len(found.Projects) > 0 {
		if ofProject, err = m.destinationOf(ctx, request, Local); err != nil {
			return nil, nil, err
		}
	}
	isLocal := map[string]bool{}
	m.storeLocally(request.Secrets, isLocal)
	for _, d := range found.Servers {
		name := d.Server.Name
		to := usual
		switch folder := found.Projects[name]; {
		case folder == "" || !followsClient:
		case len(usual.files.Holding(name)) > 0: // a global server would hide it, and must not get its paths
			to.replace = false
		case inProject && isInside(here, folder):
			to = ofProject
			local = append(local, name)
			isLocal[name] = true
		default:
			items = append(items, ofOtherProject(d, folder, found.Client))
			continue
		}
		item, err := m.placeAndFill(ctx, request, d, to)
		if err != nil {
			return nil, nil, err
		}
		items = append(items, item)
	}
	return items, local, nil
}

func isInside(root, folder string) bool {
	return platform.Exists(folder) && !platform.LeadsOutside(root, folder)
}

func ofOtherProject(d draft.Draft, folder string, client importer.Client) importer.Item {
	command := diag.Shell("clinectl", "-C", folder, "mcp", "import", cmp.Or(client.Name, "FILE"))
	return importer.Item{Name: d.Server.Name}.Skip("it belongs to the project "+folder,
		"import it there with: "+command+", or for every project with --scope user")
}

func (m Manager) placeAndFill(
	ctx context.Context, request *Request, d draft.Draft, to destination,
) (importer.Item, error) {
	item := m.place(ctx, request, d, to)
	if !item.Writes() {
		return item, nil
	}
	answers, err := m.askInputs(ctx, item.Draft, true)
	if err != nil {
		return item, err
	}
	request.protect(ctx, item.Draft, answers)
	item = item.Complete(answers)
	item.Draft.Server = request.withListedSecretsStored(ctx, to.adapt(item.Draft.Server))
	return item, nil
}

// place decides whether a server is new, the same as one that is there, or in another's way.
func (m Manager) place(ctx context.Context, request *Request, d draft.Draft, to destination) importer.Item {
	placeAs := func(server config.Server) importer.Item {
		d.Server = server
		return importer.Place(d, to.files, to.replace)
	}
	asWritten := to.adapt(d.Server)
	normal, _ := m.normalise(d.Server) // a folder that is missing here may exist later, and a start says so
	normal = to.adapt(normal)
	item := placeAs(normal)
	if item.Status != importer.Skipped && item.Status != importer.Replaced {
		return item
	}
	// It is still the same server if its credentials have moved to the secret store since, or if it
	// was saved without normalising. The trial has a batch of its own, which is never stored.
	trial := *request
	trial.Secrets = m.NewRequest(SaveOptions{Scope: request.Scope}).Secrets
	if stored := placeAs(trial.withSecretsStored(ctx, normal)); stored.Status == importer.Unchanged {
		return stored
	}
	if item.Status == importer.Skipped {
		return placeAs(asWritten)
	}
	return item
}
