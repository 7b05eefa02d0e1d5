package cmd

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/toolset"
)

type callOptions struct {
	server, tool string
	pairs        []string
	args         string
	repeat       int
}

func callCommand(a *app) *cobra.Command {
	var opts callOptions
	c := a.triesServer(&cobra.Command{
		Use:   "call NAME TOOL [K=V...]",
		Short: "Call one of a server's tools",
		Long: `Call a tool and print its result. The exit code is 1 if the tool reports an error.

Each K=V takes the type that the tool's schema gives K. Write an object or a list
as JSON, or repeat K for each item of a list.`,
		Example: `  clinectl mcp call memory search_nodes query=alice
  clinectl mcp call memory open_nodes --args '{"names": ["alice"]}'
  clinectl mcp call memory read_graph --repeat 100`,
		Args: wantArgs(-1, "NAME", "TOOL"),
		RunE: func(c *cobra.Command, args []string) error {
			opts.server = args[0]
			opts.tool = args[1]
			opts.pairs = args[2:]
			return a.callTool(c.Context(), opts)
		},
	})
	c.ValidArgsFunction = a.completeServerThenTools(2)
	c.Flags().StringVar(&opts.args, "args", "", "the arguments as one `JSON` object; K=V adds to it")
	c.Flags().IntVar(&opts.repeat, "repeat", 1, "call it `N` times, and report the median, the 95th percentile and the success rate")
	return c
}

func (a *app) callTool(ctx context.Context, opts callOptions) error {
	if opts.repeat < 1 {
		return diag.Usage("--repeat must be at least 1")
	}
	arguments, err := probe.ParseArguments(opts.args)
	if err != nil {
		return err
	}
	var result probe.CallResult
	var remarks []string
	err = a.withSession(ctx, opts.server, func(session *probe.Session) error {
		tool, err := findTool(ctx, session, opts)
		if err != nil {
			return err
		}
		if err := arguments.Set(tool, opts.pairs); err != nil {
			return err
		}
		remarks = arguments.Check(tool)
		result, err = session.Call(ctx, tool.Name, arguments, opts.repeat)
		return err
	})
	for _, remark := range remarks {
		a.Err.Line("%s %s", diag.SeverityWarning.Style().Of("warning:"), remark)
	}
	if err == nil {
		err = a.printCall(result)
	}
	if err == nil && result.Stats.Succeeded < result.Stats.Calls {
		return errReported
	}
	return err
}

// findTool also takes the name that the model sees.
func findTool(ctx context.Context, session *probe.Session, opts callOptions) (probe.Tool, error) {
	tools, _, err := session.Tools(ctx)
	if err != nil {
		return probe.Tool{}, err
	}
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
		if tool.Name == opts.tool {
			return tool, nil
		}
	}
	if i := slices.IndexFunc(tools, func(tool probe.Tool) bool { return tool.ModelName == opts.tool }); i >= 0 {
		return tools[i], nil
	}
	if slices.Contains(names, toolset.Describe) && slices.Contains(names, toolset.Call) {
		return lookUpInIndex(ctx, session, opts.tool)
	}
	return probe.Tool{}, diag.UnknownName("tool", opts.tool, names, "clinectl mcp tools "+diag.Shell(opts.server))
}

// lookUpInIndex asks for a tool as the model would.
// The proxy takes a call under the tool's own name too.
func lookUpInIndex(ctx context.Context, session *probe.Session, name string) (tool probe.Tool, err error) {
	arguments := probe.Arguments{"name": json.RawMessage(config.Raw(name))}
	definition, err := session.Call(ctx, toolset.Describe, arguments, 1)
	if err != nil {
		return probe.Tool{}, err
	}
	if definition.IsError || json.Unmarshal([]byte(definition.Text()), &tool) != nil {
		return probe.Tool{}, diag.Refuse("%s", definition.Text())
	}
	tool.Name = name
	return tool, nil
}

func (a *app) printCall(result probe.CallResult) error {
	if a.json {
		return a.Out.JSON(result)
	}
	a.Out.Block("", diag.Plain.Of(result.Text()))
	if stats := result.Stats; stats.Calls > 1 {
		a.Out.Line("%d calls: median %.2f ms, 95th percentile (p95) %.2f ms, success rate %.4g%% (%d of %d)",
			stats.Calls, stats.MedianMS, stats.P95MS, 100*stats.SuccessRate, stats.Succeeded, stats.Calls)
	} else if result.IsError {
		a.Err.Error("the tool reported an error", "")
	}
	a.Err.Findings(result.Findings)
	return nil
}
