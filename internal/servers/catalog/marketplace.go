package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
	"clinectl/internal/redact"
	"clinectl/internal/servers/draft"
)

// marketEntry is an entry of the marketplace's catalog.json.
type marketEntry struct {
	ID, Type, Name, Tagline, Description, Homepage, Repo string
	Tags                                                 []string
	Install                                              struct {
		Args  []string // what follows "cline mcp install"
		Env   []marketVariable
		Notes string
	}
}

type marketVariable struct {
	Name, Description, URL string
	Required               bool
}

var (
	reference = lazy.Pattern(`\$\{[\w-]+\}`)
	urlPart   = lazy.Pattern(`\$?(\{[\w-]+\})`)
)

func (c Catalog) marketplace(ctx context.Context) ([]Listing, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	var file struct{ Entries []json.RawMessage }
	if err := fetch(ctx, c.MarketplaceURL, &file); err != nil {
		return nil, c.failure(Marketplace, err)
	}
	var listings []Listing
	for _, entry := range decodeEach[marketEntry](file.Entries) {
		if entry.Type == "mcp" && entry.ID != "" {
			listings = append(listings, entry.listing())
		}
	}
	return listings, nil
}

func (m marketEntry) listing() Listing {
	listing := Listing{
		ID: m.ID, Name: m.ID, Source: Marketplace, Title: m.Name, Description: cmp.Or(m.Tagline, m.Description),
		Homepage: cmp.Or(m.Homepage, m.Repo), Transports: []config.Transport{}, keywords: m.Description + " " + strings.Join(m.Tags, " "),
	}
	server, err := parseInstall(m.Install.Args)
	if err != nil {
		listing.obstacle = err.Error()
		return listing
	}
	// The name that Cline would install it under is kept where it is plain, so that Cline shows the listing as installed.
	if listing.Name = server.Name; strings.Trim(server.Name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" || server.Name == "" {
		listing.Name = draft.PlainName(server.Name)
	}
	listing.offer(m.draft(server))
	return listing
}

// parseInstall reads the arguments of "cline mcp install".
func parseInstall(args []string) (config.Server, error) {
	if len(args) < 2 {
		return config.Server{}, errors.New("it names no command and no URL")
	}
	server, rest := config.Server{Name: args[0], Type: config.Stdio, Headers: map[string]string{}}, args[1:]
	var target []string
	for ; len(rest) > 0 && rest[0] != "--"; rest = rest[1:] {
		flag, value, joined := strings.Cut(rest[0], "=")
		if flag != "--transport" && flag != "--header" {
			target = append(target, rest[0])
			continue
		}
		if !joined && len(rest) > 1 {
			value, rest = rest[1], rest[1:]
		}
		if err := setInstallFlag(&server, flag, value); err != nil {
			return config.Server{}, err
		}
	}
	target = slices.Concat(target, rest[min(1, len(rest)):])
	switch {
	case len(target) == 0 || server.Type != config.Stdio && len(target) > 1:
		return config.Server{}, errors.New("it does not name one command or one URL")
	case server.Type == config.Stdio:
		server.Command, server.Args, server.Env = target[0], target[1:], map[string]string{}
	default:
		server.URL = target[0]
	}
	return server, nil
}

func setInstallFlag(server *config.Server, flag, value string) error {
	if flag == "--header" {
		name, text, err := config.ParseHeader(value)
		server.Headers[name] = text
		return err
	}
	var known bool
	if server.Type, known = config.ParseTransport(value); !known {
		return fmt.Errorf("it uses the transport %q, which Cline lacks", value)
	}
	return nil
}

// draft turns the entry's ${NAME} and {name} parts, and its list of variables, into inputs.
func (m marketEntry) draft(server config.Server) draft.Draft {
	var d draft.Draft
	server.URL = urlPart().ReplaceAllString(server.URL, "$$$1")
	used := map[string]bool{}
	d.Server = server.MapText(func(text string) string {
		return reference().ReplaceAllStringFunc(text, func(part string) string {
			name := part[len("${") : len(part)-1]
			used[name] = true
			return draft.Input{ID: name}.Marker()
		})
	})
	for _, variable := range m.Install.Env {
		in := draft.Input{ID: variable.Name, Description: variable.Description, Required: variable.Required,
			Secret: redact.IsSecretName(variable.Name)}
		if variable.URL != "" {
			in.Description = strings.TrimSpace(in.Description + " (" + variable.URL + ")")
		}
		switch {
		case used[in.ID]:
			in.Required = in.Required || strings.Contains(d.Server.URL, in.Marker())
			d.Need(in)
		case server.Type == config.Stdio:
			d.Server.Env[in.ID] = d.Need(in)
		case in.Required:
			d.Findings = append(d.Findings, listingFinding(
				fmt.Sprintf("the listing asks for %s, but not how to send it, and a remote server gets no variables", in.ID),
				"if the server offers no login, give it as its instructions say, such as: --header 'Authorization: Bearer …'"))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(used)) {
		if !d.Has(name) {
			d.Need(draft.Input{ID: name, Required: true, Secret: redact.IsSecretName(name)})
		}
	}
	if m.Install.Notes != "" {
		note := listingFinding("the listing says: "+m.Install.Notes, "")
		note.Severity = diag.SeverityNote
		d.Findings = append(d.Findings, note)
	}
	return d
}
