package cmd

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
)

func resourcesCommand(a *app) *cobra.Command {
	return a.triesServer(&cobra.Command{
		Use:     "resources NAME",
		Short:   "List a server's resources and resource templates",
		Example: "  clinectl mcp resources docs",
		Args:    wantArgs(1, "NAME"),
		RunE:    func(c *cobra.Command, args []string) error { return a.listResources(c.Context(), args[0]) },
	})
}

func readCommand(a *app) *cobra.Command {
	return a.triesServer(&cobra.Command{
		Use:   "read NAME URI",
		Short: "Print one of a server's resources",
		Long:  "Print a resource. One that is not text is written only to a file or a pipe.",
		Example: `  clinectl mcp read docs docs://guide/install
  clinectl mcp read docs docs://logo > logo.png`,
		Args: wantArgs(2, "NAME", "URI"),
		RunE: func(c *cobra.Command, args []string) error { return a.readResource(c.Context(), args[0], args[1]) },
	})
}

func (a *app) listResources(ctx context.Context, name string) error {
	var resources, templates []probe.Resource
	err := a.withSession(ctx, name, func(session *probe.Session) (err error) {
		resources, templates, err = session.Resources(ctx)
		return err
	})
	switch {
	case err != nil:
		return err
	case a.json:
		return a.Out.JSON(map[string][]probe.Resource{"resources": resources, "resourceTemplates": templates})
	case len(resources)+len(templates) == 0:
		a.Out.Line("The server has no resources.")
		return nil
	}
	var rows [][]diag.Styled
	for _, r := range slices.Concat(resources, templates) {
		rows = append(rows, []diag.Styled{
			diag.Bold.Of(r.URI + r.URITemplate), diag.Plain.Of(r.Name), diag.Dim.Of(r.MIMEType),
			diag.Plain.Of(strings.Join(strings.Fields(r.Description), " ")),
		})
	}
	a.Out.Table([]string{"uri", "name", "type", "description"}, rows)
	return nil
}

func (a *app) readResource(ctx context.Context, name, uri string) error {
	var contents []probe.Content
	err := a.withSession(ctx, name, func(session *probe.Session) (err error) {
		contents, err = session.Read(ctx, uri)
		return err
	})
	if err != nil {
		return err
	}
	if a.json {
		return a.Out.JSON(map[string][]probe.Content{"contents": contents})
	}
	for _, content := range contents {
		switch isTerminal := a.Out.Width > 0; {
		case content.Text != nil:
			a.Out.Block("", diag.Plain.Of(*content.Text))
		case isTerminal:
			a.Out.Line("%s", diag.Dim.Of("["+diag.Count(len(content.Blob), "byte")+
				" of binary data: send the output to a file to keep it]"))
		default:
			if _, err := a.Out.W.Write(content.Blob); err != nil {
				return err
			}
		}
	}
	return nil
}
