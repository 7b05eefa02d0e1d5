package cmd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/inventory"
)

func showCommand(a *app) *cobra.Command {
	return a.usesSettings(a.reveals(&cobra.Command{
		Use:   "show NAME",
		Short: "Show one server's settings",
		Example: `  clinectl mcp show memory
  clinectl mcp show github --reveal --json`,
		Args:              wantArgs(1, "NAME"),
		ValidArgsFunction: a.completeNames(1, a.serverNames),
		RunE: func(_ *cobra.Command, args []string) error {
			list, err := a.inventory()
			if err != nil {
				return err
			}
			server, err := list.Find(args[0])
			if err != nil {
				return err
			}
			if a.json {
				return a.Out.JSON(server)
			}
			a.printServer(server)
			a.Err.Findings(list.Findings)
			return nil
		},
	}))
}

// details is a list of labelled values.
type details [][]diag.Styled

// add gives each value that is not empty a line, the first with the label.
func (d *details) add(label string, values ...string) {
	for _, value := range values {
		if value != "" {
			*d, label = append(*d, []diag.Styled{diag.Dim.Of("  " + label), diag.Plain.Of(value)}), ""
		}
	}
}

// addLaunch says all that a server starts or dials.
func (d *details) addLaunch(server config.Server) {
	if server.Type == config.Stdio {
		d.add("runs", server.Target())
	} else {
		d.add("contacts", server.URL+" ("+transportWord(server.Type)+")")
	}
	d.add("in folder", server.Cwd)
	d.add("env", pairs(server.Env, "=")...)
	d.add("headers", pairs(server.Headers, ": ")...)
}

// print never cuts a value to fit the terminal: these are read to decide what may run.
func (d *details) print(p diag.Printer, title string) {
	p.Width = 0
	p.Line("%s", diag.Bold.Of(title))
	p.Table(nil, *d)
}

func pairs(values map[string]string, separator string) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, name+separator+values[name])
	}
	return lines
}

func (a *app) printServer(server inventory.Server) {
	var d details
	d.add("state", serverState(server).Text)
	d.addLaunch(server.Launch())
	if server.Timeout != 0 {
		d.add("timeout", fmt.Sprintf("%v s", server.Timeout))
	}
	d.add("approved", strings.Join(server.AutoApprove, ", "))
	if server.Proxy != nil {
		d.add("proxy", diag.Shell(server.Proxy.Flags()...))
	}
	if server.OAuth {
		d.add("login", "OAuth, kept by Cline")
	}
	d.add("loads on", host.Where(func(h host.Host) bool { return server.Loads[string(h)] == diag.Yes }).String())
	d.add("project", a.env.Short(server.Project))
	var places []string
	for _, path := range server.Files {
		places = append(places, a.env.Short(path))
	}
	for _, difference := range server.Differences {
		places = append(places, difference.String())
	}
	d.add("files", places...)
	d.print(a.Out, server.Name)
}
