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
	ID          string
	Type        string
	Name        string
	Tagline     string
	Description string
	Homepage    string
	Repo        string
	Tags        []string
	Install     struct {
		Args  []string // what follows "cline mcp install"
		Env   []marketVariable
		Notes string
	}
}

type marketVariable struct {
	Name        string
	Description string
	URL         string
	Required    bool
}

var (
	reference = lazy.Pattern(`\$\{[\w-]+\}`)
	plainName = lazy.Pattern(`^[a-z0-9-]+$`)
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
		ID:          m.ID,
		Name:        m.ID,
		Source:      Marketplace,
		Title:       m.Name,
		Description: cmp.Or(m.Tagline, m.Description),
		Homepage:    cmp.Or(m.Homepage, m.Repo),
		Transports:  []config.Transport{},
		keywords:    m.Description + " " + strings.Join(m.Tags, " "),
	}
	server, err := parseInstall(m.Install.Args)
	if err != nil {
		listing.obstacle = err.Error()
		return listing
	}
	// Cline shows a listing as installed only under its own name, so that is kept if it is plain.
	listing.Name = server.Name
	if !plainName().MatchString(server.Name) {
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
	server := config.Server{Name: args[0], Type: config.Stdio, Headers: map[string]string{}}
	var target []string
	for i := 1; i < len(args); i++ {
		if args[i] == "--" {
			target = append(target, args[i+1:]...)
			break
		}
		flag, value, isJoined := strings.Cut(args[i], "=")
		if flag != "--transport" && flag != "--header" {
			target = append(target, args[i])
			continue
		}
		if !isJoined && i+1 < len(args) {
			i++
			value = args[i]
		}
		if err := setInstallFlag(&server, flag, value); err != nil {
			return config.Server{}, err
		}
	}
	switch {
	case len(target) == 0 || server.Type != config.Stdio && len(target) > 1:
		return config.Server{}, errors.New("it does not name one command or one URL")
	case server.Type == config.Stdio:
		server.Command = target[0]
		server.Args = target[1:]
		server.Env = map[string]string{}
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
	transport, known := config.ParseTransport(value)
	if !known {
		return fmt.Errorf("it uses the transport %q, which Cline lacks", value)
	}
	server.Type = transport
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
		in := variable.input()
		switch {
		case used[in.ID]:
			in.Required = in.Required || strings.Contains(d.Server.URL, in.Marker())
			d.Need(in)
		case server.Type == config.Stdio:
			d.Server.Env[in.ID] = d.Need(in)
		case in.Required:
			message := "the listing asks for " + in.ID + ", but not how to send it, " +
				"and a remote server gets no variables"
			const hint = "if the server offers no login, give it as its instructions say, " +
				"such as: --header 'Authorization: Bearer …'"
			d.Findings = append(d.Findings, listingFinding(message, hint))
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

func (v marketVariable) input() draft.Input {
	description := v.Description
	if v.URL != "" {
		description = strings.TrimSpace(description + " (" + v.URL + ")")
	}
	return draft.Input{
		ID:          v.Name,
		Description: description,
		Required:    v.Required,
		Secret:      redact.IsSecretName(v.Name),
	}
}
