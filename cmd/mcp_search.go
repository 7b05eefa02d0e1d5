package cmd

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/servers/catalog"
)

// terminalResults is how many results a terminal gets unless --limit says otherwise.
const terminalResults = 20

type searchFlags struct {
	limit       int
	timeout     float64
	marketplace string
	registry    string
}

func searchCommand(a *app) *cobra.Command {
	var given searchFlags
	c := &cobra.Command{
		Use:   "search QUERY",
		Short: "Find servers in Cline's marketplace and the MCP Registry",
		Long: `Find the servers that match every word, best first. If one catalogue is down,
the other still answers.

CLINE_MARKETPLACE_CATALOG_URL and CLINECTL_REGISTRY_URL name mirrors, for this
command and for mcp add --from.`,
		Example: `  clinectl mcp search postgres
  clinectl mcp search browser automation --json`,
		Args:              wantArgs(-1, "QUERY"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(c *cobra.Command, words []string) error {
			if err := given.check(); err != nil {
				return err
			}
			if !c.Flags().Changed("limit") && a.Out.Width > 0 && !a.json {
				given.limit = terminalResults
			}
			catalogs := catalog.New(a.env)
			catalogs.MarketplaceURL = cmp.Or(given.marketplace, catalogs.MarketplaceURL)
			catalogs.RegistryURL = cmp.Or(given.registry, catalogs.RegistryURL)
			catalogs.Timeout = time.Duration(given.timeout * float64(time.Second))
			return a.search(c.Context(), catalogs, strings.Join(words, " "), given.limit)
		},
	}
	flags := c.Flags()
	flags.IntVar(&given.limit, "limit", 0,
		"show at most `N` servers; 0 is all (default: 20 on a terminal, else all)")
	flags.Float64Var(&given.timeout, "timeout", catalog.DefaultTimeout.Seconds(),
		"wait this many `SECONDS` for each catalogue")
	flags.StringVar(&given.marketplace, "marketplace-url", "",
		"read the marketplace's catalog.json from this `URL`")
	flags.StringVar(&given.registry, "registry-url", "", "ask the MCP Registry at this base `URL`")
	return c
}

func (f searchFlags) check() error {
	if f.limit < 0 {
		return diag.Usage("--limit cannot be negative")
	}
	isInRange := f.timeout > 0 && f.timeout <= time.Hour.Seconds() // false for NaN too
	if !isInRange {
		return diag.Usage("--timeout counts seconds, above 0 and up to 3600")
	}
	return nil
}

func (a *app) search(ctx context.Context, catalogs catalog.Catalog, query string, limit int) error {
	stop := a.Progress("Searching")
	results, err := catalogs.Search(ctx, query)
	stop()
	if err != nil {
		return err
	}
	total := len(results.Servers)
	if limit > 0 {
		results.Servers = results.Servers[:min(limit, total)]
	}
	if a.json {
		return a.Out.JSON(struct {
			catalog.Results
			Total int `json:"total"`
		}{results, total})
	}
	if total == 0 {
		a.Out.Line("No server matches %q.", query)
	} else {
		a.printListings(results.Servers, total)
	}
	a.Err.Findings(results.Findings)
	return nil
}

func (a *app) printListings(listings []catalog.Listing, total int) {
	rows := make([][]diag.Styled, len(listings))
	for i, listing := range listings {
		description := strings.Join(strings.Fields(listing.Description), " ")
		if listing.Deprecated {
			description = "(deprecated) " + description
		}
		if len(listing.Transports) == 0 {
			description = "(manual install) " + description
		}
		rows[i] = []diag.Styled{
			diag.Bold.Of(listing.ID),
			diag.Dim.Of(string(listing.Source)),
			diag.Plain.Of(listing.Version),
			diag.Plain.Of(description),
		}
	}
	a.Out.Table([]string{"id", "source", "version", "description"}, rows)
	if more := total - len(listings); more > 0 {
		a.Err.Line("%d more: add a word, or see all with --limit 0", more)
	}
	a.Err.Line("%s", diag.Dim.Of("Install one with: clinectl mcp add --from ID"))
}
